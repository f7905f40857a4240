import { assemble } from "../../../hal/assemble.js";
import type { Platform } from "../../../hal/io.js";
import { sleep } from "../../../host-sim/common/transport.js";
import { describeCrash, fetchCrash, fetchMemory } from "../../../host-sim/vehicle/diagnosis.js";
import { changeSettings } from "../../../host-sim/vehicle/setup/board-settings.js";
import { HeapMeasure, type Processor, ResetReason } from "../../../src/base/ports.js";
import { CrashReport } from "../../../src/diagnostics/crash-report.js";
import { scenario } from "../../support/scenario.js";

const OUTPUT_PIN = 13;

/** A vehicle with a mission output, whose firmware can be made to fail. */
function failing() {
  const plant = {
    inDriver: undefined as unknown,
    outsideTick: undefined as unknown,
    inEncoders: undefined as unknown,
    inFlash: undefined as unknown,
    platform: undefined as unknown as Platform,
  };
  const strike = (error: unknown) => {
    if (error !== undefined) throw error;
  };
  const faulty = (platform: Platform) => {
    plant.platform = platform;
    const firmware = assemble({
      ...platform,
      Flash: new Proxy(platform.Flash, { construct: (Real, [name]) => (strike(plant.inFlash), new Real(name)) }),
      PulseCount: new Proxy(platform.PulseCount, {
        construct(Real, [options]) {
          strike(plant.inEncoders);
          const real = new Real(options);
          return { read: () => (strike(plant.inDriver), real.read()) };
        },
      }),
    });
    return { ...firmware, recordTickUs: () => strike(plant.outsideTick) };
  };
  const settings = { obstaclePin: -1, outputPin1: OUTPUT_PIN };
  const rig = scenario({ floor: "......", settings, hardware: settings, world: { assemble: faulty } });
  const crash = () => rig.host(fetchCrash);
  const abortOnce = (error: unknown) => {
    plant.outsideTick = error;
    rig.until(() => rig.vehicle.board.state === "booting");
    plant.outsideTick = undefined;
    expect(rig.vehicle.board.crashes.splice(0)).toEqual([error]);
  };
  return { ...rig, plant, crash, abortOnce };
}

function steerBadly() {
  return new TypeError("no lane here");
}

test("a healthy board has no failure to report, even after a restart", async () => {
  const { type, world, boot, crash, heard } = failing();
  type("restart");
  world.stepFor(300);
  boot();
  expect(await crash()).toBeUndefined();
  expect(heard()).not.toContain("crash");
});

test("an exception in a tick is told to a terminal and a host, until the power goes", async () => {
  const { plant, world, vehicle, heard, status, type, boot, crash } = failing();
  plant.inDriver = steerBadly();
  world.stepFor(3_000);
  // It threw in every control cycle, and that is one failure.
  expect(heard().match(/^crash: exception: TypeError: no lane here, in steerBadly < /gm)).toHaveLength(1);
  expect(status().fault).toBe("exception");
  plant.inDriver = undefined;
  type("crash");
  world.stepFor(100);
  expect(heard()).toMatch(/ok kind=exception .*\r\ncrash: exception: TypeError: no lane here/);

  type("restart");
  world.stepFor(300);
  boot();
  expect(await crash()).toMatchObject({ kind: "exception", count: 1, text: expect.stringContaining("no lane here") });
  vehicle.board.reset();
  boot();
  expect(await crash()).toBeUndefined();
});

test("an abort is shown after the restart that it causes", async () => {
  const { abortOnce, world, heard, host } = failing();
  abortOnce(steerBadly());
  world.stepFor(400);
  expect(heard()).toMatch(/^crash: abort: TypeError: no lane here, in steerBadly.*\r$/m);
  const words = await host(async (client) => {
    const crash = await fetchCrash(client);
    return crash && describeCrash(crash, client.greeting.bootId);
  });
  expect(words).toMatch(
    /^in an earlier boot, the firmware aborted and restarted: TypeError: no lane here, in steerBadly/,
  );
});

test.each([
  ["a string", "out of luck", "out of luck"],
  ["odd characters", new Error('é"\\\n\u001b'), /^Error: \?'\?\?\?, in /],
  ["a long message", new Error("x".repeat(5_000)), /^Error: x{113}, in \w/],
])("%s can be thrown", async (_, thrown, text) => {
  const { plant, world, abortOnce, boot, crash } = failing();
  plant.inDriver = thrown;
  world.stepFor(100);
  plant.inDriver = undefined;
  abortOnce(thrown);
  boot();
  expect(await crash()).toMatchObject({ kind: "abort", count: 2, text: expect.stringMatching(text) });
});

test("a restart that nothing explained is an abort that skipped the hook, and a hang is the watchdog's", async () => {
  const { plant, vehicle, until, boot, crash } = failing();
  expect(() => plant.platform.processor.restart()).toThrow();
  boot();
  expect(await crash()).toMatchObject({ kind: "abort", text: "out of stack or memory" });
  vehicle.board.hang();
  until(() => vehicle.board.state === "booting");
  boot();
  expect(await crash()).toMatchObject({ kind: "watchdog", count: 2 });
});

test("the place that XS gives for a hang is cut to whole, plain names, and recursion does not crowd out its caller", () => {
  let retained: string | undefined;
  const reportAfter = (endedIn: string[]) =>
    new CrashReport({
      ...({ resetReason: ResetReason.Watchdog, bootId: 1 } as Processor),
      ...{ endedIn, retained: () => retained, retain: (text) => (retained = text) },
    }).last.text;
  reportAfter([]);
  const recursion = Array(20).fill("Drive.prototype.move");
  expect(reportAfter(["(host)", ...recursion, "Pilot.prototype.roll", "(anonymous-12)", "tick", ""])).toBe(
    "the program hung, in Drive.move < Pilot.roll < tick",
  );
  const deep = Array.from({ length: 20 }, (_, depth) => `Part${depth}.prototype.update`);
  expect(reportAfter(deep)).toMatch(/^the program hung, in Part0\.update < .* < Part12\.update$/);
});

test("a host whose command meets a crash is told where to read its cause", async () => {
  const { vehicle, host } = failing();
  const asked = host((client) => {
    vehicle.board.hang();
    return sleep(client.clock, 100).then(() => client.status());
  });
  await expect(asked).rejects.toThrow(/rebooted \(watchdog reset\).*agv status shows any failure$/);
});

test("a driver that throws at boot is not taken for bad settings", async () => {
  const { plant, host, status, type, crash } = failing();
  plant.inEncoders = new Error("no pulse counter");
  await expect(host((client) => changeSettings(client, { values: { trackMm: 160 } }))).rejects.toThrow(
    /a driver cannot open its part .*Error: no pulse counter/,
  );
  expect(status().fault).toBe("driver");
  expect(type("clear")).toMatch(/^err/);
  expect(await crash()).toMatchObject({ kind: "driver" });
});

test("a boot that fails every time says why, and the host repeats it", async () => {
  const { plant, vehicle, host } = failing();
  plant.inFlash = new Error("can't find partition");
  vehicle.board.reset();
  await expect(host(fetchCrash)).rejects.toThrow(/fails and restarts \(crash: abort: Error: can't find partition/);
  expect(vehicle.board.crashes.splice(0).length).toBeGreaterThan(2);
});

test.each(["restart", "abort"])("every output is off while the board boots after its %s", (cause) => {
  const { vehicle, world, type, until, abortOnce } = failing();
  type("output 0 1");
  if (cause === "abort") type("goto 5 0");
  world.stepFor(500);
  expect([vehicle.outputs[0], vehicle.motorsPowered]).toEqual([true, cause === "abort"]);
  if (cause === "abort") abortOnce(steerBadly());
  else type("restart");
  until(() => vehicle.board.state === "booting");
  expect(vehicle.outputs[0]).toBe(false);
  // The enable timer has to run out, which leaves most of the boot.
  world.stepFor(60);
  expect([vehicle.board.state, vehicle.motorsPowered]).toEqual(["booting", false]);
});

test("the host gets the heap's figures from a board that measures them", async () => {
  expect(await scenario({ floor: ".." }).host(fetchMemory)).toBeUndefined();
  const bytes = { [HeapMeasure.Free]: 111_000, [HeapMeasure.LeastFree]: 106_000, [HeapMeasure.Engine]: 170_000 };
  const measuring = (platform: Platform) =>
    assemble({ ...platform, processor: { ...platform.processor, heapBytes: (measure) => bytes[measure] } });
  expect(await scenario({ floor: "..", world: { assemble: measuring } }).host(fetchMemory)).toEqual({
    freeBytes: 111_000,
    leastFreeBytes: 106_000,
    engineBytes: 170_000,
  });
});
