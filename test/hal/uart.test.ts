import fc from "fast-check";
import { openUsb } from "../../hal/drivers/uart.js";
import { bench } from "./bench.js";

test("reads what is waiting, or nothing", () => {
  const { platform, uarts } = bench();
  const line = openUsb(platform);
  const bytes = new Uint8Array(128);
  expect(line.read(bytes)).toBe(0);
  uarts[0].waiting.push(1, 2, 3);
  expect([line.read(bytes), ...bytes.subarray(0, 3)]).toEqual([3, 1, 2, 3]);
});

test("sends any range in order, never overfills the FIFO, and leaves the caller's bytes alone", () => {
  const source = fc.uint8Array({ minLength: 1, maxLength: 300, size: "max" });
  const drains = fc.infiniteStream(fc.integer({ min: 1, max: 128 }));
  fc.assert(
    fc.property(source, fc.nat(), fc.nat(), drains, (bytes, a, b, rooms) => {
      const { platform, uarts } = bench();
      const line = openUsb(platform);
      const [uart] = uarts;
      const before = [...bytes];
      const [start, end] = [a % bytes.length, (b % bytes.length) + 1].sort((x, y) => x - y);
      for (let at = start; at < end; at += line.write(bytes, at, end)) {
        expect(line.write(bytes, at, end)).toBe(0);
        uart.room = rooms.next().value;
        uart.options.onWritable(uart.room);
      }
      expect(uart.sent).toEqual(before.slice(start, end));
      expect([...bytes]).toEqual(before);
    }),
    { seed: 1 },
  );
});
