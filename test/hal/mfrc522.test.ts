/** Every byte here is written out from the register map and ISO 14443-3. The chip's answers are scripted. */
import { MFRC522 } from "../../hal/drivers/mfrc522.js";
import { TagPoll } from "../../src/base/ports.js";
import { bench, settingsWith } from "./bench.js";

const bytes = (text: string) => [...Buffer.from(text.replaceAll(" ", ""), "hex")];

const SOFT_RESET = "020f";
const STATUS = "8800 a800";
const CHECK_REPLY = "8c00 9400";
const READ_FIVE = "929292929200";
const IDLE = "0200 087f";
const FLUSH = "1480";
const CONFIGURE = "5480 56a9 5800 5a50 2a40 2883";

interface Chip {
  reply?: string;
  irqs?: number;
  errors?: number;
  txControl?: number;
  /** What MISO reads if the chip does not drive it. */
  stuck?: number;
}

function start(startMs = 0) {
  const { platform, spi, opened } = bench();
  const reader = MFRC522.open(platform, settingsWith());
  let nowMs = startMs;

  function poll(
    { reply = "", irqs = reply ? 0x64 : 0x45, errors = 0, txControl = 0x83, stuck }: Chip = {},
    stepMs = 10,
  ) {
    const fifo = bytes(reply);
    const read = (address: number) =>
      address === 0x92 ? fifo.shift() : { 0x88: irqs, 0x8c: errors, 0x94: fifo.length, 0xa8: txControl }[address];
    spi.answer = (frame) => frame.map((_, at) => stuck ?? (at > 0 && frame[0] & 0x80 ? (read(frame[at - 1]) ?? 0) : 0));
    spi.sent.length = 0;
    nowMs = (nowMs + stepMs) | 0;
    const result = reader.poll(nowMs);
    return { result, sent: spi.sent.map((frame) => Buffer.from(frame).toString("hex")).join(" ") };
  }
  const polls = (count: number, chip?: Chip) => Array.from({ length: count }, () => poll(chip));
  return { reader, poll, polls, opened };
}

function running(startMs?: number) {
  const rig = start(startMs);
  rig.polls(6);
  return rig;
}

test("opens VSPI in mode 0 within the chip's 10 MHz, with an active-low select", () => {
  const { options } = start().opened[0];
  expect(options).toMatchObject({ port: 2, clock: 18, in: 19, out: 23, select: 5, active: 0, mode: 0 });
  expect(options.hz).toBeLessThanOrEqual(10_000_000);
});

test.each([0, 2 ** 31 - 30])(
  "resets, leaves the chip alone for 50 ms, and turns the antenna on last (clock at %i)",
  (ms) => {
    const sent = start(ms)
      .polls(6)
      .map((poll) => poll.sent);
    expect(sent).toEqual([SOFT_RESET, "", "", "", "", `${CONFIGURE} 1252 1a07 020c 1a87`]);
  },
);

test("with no tag, a poll is six accesses that end in a 7-bit WUPA, and every eighth checks the antenna", () => {
  const { polls, reader } = running();
  polls(20).forEach((poll, index) => {
    const status = index % 8 === 0 ? STATUS : "8800";
    expect(poll).toEqual({ result: TagPoll.Nothing, sent: `${status} ${IDLE} 1252 020c 1a87` });
  });
  expect(reader.restarts).toBe(0);
});

test("reads a 4-byte id", () => {
  const { poll, reader } = running();
  expect(poll({ reply: "04 00" })).toEqual({
    result: TagPoll.Answered,
    sent: `${STATUS} ${CHECK_REPLY} ${IDLE} ${FLUSH} 129320 1a00 020c 1a80`,
  });
  expect(poll({ reply: "de ad be ef 22" })).toEqual({
    result: TagPoll.Identified,
    sent: `${STATUS} ${CHECK_REPLY} ${READ_FIVE} ${IDLE} 1252 1a07 020c 1a87`,
  });
  expect([reader.idHigh, reader.idLow]).toEqual([0x04000000, 0xdeadbeef | 0]);
});

/** CRC_A a bit at a time, as the standard defines it. */
function crcA(text: string) {
  let crc = 0x6363;
  for (const byte of bytes(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0x8408 : crc >> 1;
  }
  return Buffer.from([crc & 0xff, crc >> 8]).toString("hex");
}

test("reads a 7-byte id through both cascade levels", () => {
  expect([crcA("00 00"), crcA("12 34"), crcA("50 00")]).toEqual(["a01e", "26cf", "57cd"]);
  const { poll, reader } = running();
  expect(poll({ reply: "44 00" }).result).toBe(TagPoll.Answered);
  expect(poll({ reply: "88 04 a1 b2 9f" })).toEqual({
    result: TagPoll.Nothing,
    sent: `${STATUS} ${CHECK_REPLY} ${READ_FIVE} ${IDLE} 1293708804a1b29f${crcA("93708804a1b29f")} 020c 1a80`,
  });
  expect(poll({ reply: "04 da 17" }).sent).toBe(`${STATUS} ${CHECK_REPLY} ${IDLE} ${FLUSH} 129520 020c 1a80`);
  expect(poll({ reply: "c3 d4 e5 f6 04" }).result).toBe(TagPoll.Identified);
  expect([reader.idHigh, reader.idLow]).toEqual([0x0704a1b2, 0xc3d4e5f6 | 0]);
});

const FIRST_OF_TWO = [{ reply: "88 04 a1 b2 9f" }, { reply: "04 da 17" }];

test.each<[string, Chip[]]>([
  ["a wrong check byte", [{ reply: "de ad be ef 23" }]],
  ["a short reply", [{ reply: "de ad be ef" }]],
  ["a parity error", [{ reply: "de ad be ef 22", errors: 0x02 }]],
  ["two tags at once", [{ reply: "de ad be ef 22", errors: 0x08 }]],
  ["a tag that left", [{}]],
  ["a tag that left half-way", [...FIRST_OF_TWO, {}]],
  ["a 10-byte id", [...FIRST_OF_TWO, { reply: "88 01 02 03 88" }]],
])("%s gives no id, and the next tag is read", (_, script) => {
  const { poll, reader } = running();
  poll({ reply: "04 00" });
  for (const chip of script) expect(poll(chip).result).toBe(TagPoll.Nothing);
  expect(poll({ reply: "04 00" }).result).toBe(TagPoll.Answered);
  expect(poll({ reply: "01 02 03 04 04" }).result).toBe(TagPoll.Identified);
  expect([reader.idHigh, reader.idLow, reader.restarts]).toEqual([0x04000000, 0x01020304, 0]);
});

test("ticks that run back to back leave an exchange alone", () => {
  const { poll, reader } = running();
  for (let tick = 0; tick < 50; tick++) expect(poll({ irqs: 0x44 }, 0).sent).toBe(STATUS);
  expect(poll({ reply: "04 00" }, 50).result).toBe(TagPoll.Answered);
  expect(reader.restarts).toBe(0);
});

test.each<[string, Chip[], string]>([
  ["an answer to the wake-up", [], "04 00"],
  ["a 4-byte id", [{ reply: "04 00" }], "de ad be ef 22"],
  ["the end of a 7-byte id", [{ reply: "44 00" }, ...FIRST_OF_TWO], "c3 d4 e5 f6 04"],
])("%s that waited a second in the chip is dropped, and the next tag is read", (_, before, reply) => {
  const { poll, reader } = running();
  for (const chip of before) poll(chip);
  expect(poll({ reply }, 1_000)).toEqual({
    result: TagPoll.Nothing,
    sent: expect.stringContaining(`${STATUS} ${IDLE} ${FLUSH} 1252`),
  });
  expect(poll({ reply: "04 00" }).result).toBe(TagPoll.Answered);
  expect(poll({ reply: "01 02 03 04 04" }).result).toBe(TagPoll.Identified);
  expect([reader.idLow, reader.restarts]).toEqual([0x01020304, 0]);
});

describe.each<[string, Chip, number]>([
  ["hangs", { irqs: 0x04 }, 2],
  ["was reset behind the driver's back", { irqs: 0x14, txControl: 0x80 }, 1],
  ["lost only its antenna", { txControl: 0x80 }, 1],
  ["reads all zeros", { stuck: 0x00 }, 1],
  ["reads all ones", { stuck: 0xff }, 1],
])("a chip that %s", (_, fault, pollsToNotice) => {
  test("is restarted without being called dead", () => {
    const { polls, poll, reader } = running();
    const during = [...polls(pollsToNotice, fault), ...polls(6)];
    expect(during.map(({ result }) => result)).toEqual(during.map(() => TagPoll.Nothing));
    expect(during[pollsToNotice].sent).toBe(SOFT_RESET);
    expect(poll({ reply: "04 00" }).result).toBe(TagPoll.Answered);
    expect(reader.restarts).toBe(1);
  });

  test("for good is dead within 200 ms, and until it works again", () => {
    const { polls } = running();
    polls(19, fault);
    expect(new Set(polls(50, fault).map(({ result }) => result))).toEqual(new Set([TagPoll.Dead]));
    expect(polls(8)[7].result).toBe(TagPoll.Nothing);
  });
});

test("asking for a restart again does not prolong one that is under way", () => {
  const { poll, reader } = running();
  const sent = Array.from({ length: 6 }, () => (reader.restart(), poll().sent));
  expect(sent[0]).toBe(SOFT_RESET);
  expect(sent[5]).toContain(CONFIGURE);
  expect(reader.restarts).toBe(1);
});
