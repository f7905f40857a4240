/**
 * The NXP MFRC522 and its clones, reading the ids of ISO 14443-3 type A tags. Each poll collects the outcome of one
 * exchange and starts the next, so the chip does all the waiting.
 */
import { TagPoll, type TagReader } from "../../src/base/ports.js";
import { elapsedMs } from "../../src/base/time.js";
import type { Spi } from "../io.js";
import { claims, type Driver } from "./driver.js";
import { Register, Registers, type Writes, writesOf } from "./mfrc522-registers.js";

const enum Command {
  Idle = 0x00,
  Transceive = 0x0c,
  SoftReset = 0x0f,
}

const enum Irq {
  Timer = 0x01,
  Rx = 0x20,
  All = 0x7f,
}

/** Buffer overflow, collision, parity and protocol. */
const ERRORS = 0x1b;
const FLUSH_FIFO = 0x80;
const START_SEND = 0x80;
/** TxControl's reset value, and both antenna drivers. */
const ANTENNA_ON = 0x83;
const FORCE_100_ASK = 0x40;
const TIMER_AUTO = 0x80;

/** What is sent to a tag and comes back. */
const enum Air {
  WakeUp = 0x52,
  WakeUpBits = 7,
  WakeUpReplyBytes = 2,
  CascadeLevel1 = 0x93,
  CascadeLevel2 = 0x95,
  /** The second byte of a cascade command counts the bytes in it. */
  Anticollision = 0x20,
  Select = 0x70,
  /** Four bytes of the id and their XOR. */
  IdPartBytes = 5,
  SelectReplyBytes = 3,
  /** Leads an id part when another part follows. */
  CascadeTag = 0x88,
}

/** The last four are named after the reply that is due. */
const enum State {
  ResetDue,
  Resetting,
  Presence,
  FirstIdPart,
  Selection,
  SecondIdPart,
}

const TIMER_PRESCALER_25_US = 0xa9;
/** 2 ms. A tag starts its reply within 0.1 ms. */
const REPLY_TIMEOUT_COUNTS = 80;
const RESET_MS = 50;
/** An exchange ends in a reply or the chip's own time-out within 4 ms. */
const HUNG_MS = 20;
/** The chip keeps a reply for as long as nobody polls it, and by then the tag may be far behind. */
const STALE_MS = 100;
/** The first failure and two restarts. */
const FAILURES_UNTIL_DEAD = 3;

const RESET = writesOf([Register.Command, Command.SoftReset]);
/** Leaves the rest at its reset value: 106 kbit/s and no automatic CRC. */
const CONFIGURE = writesOf(
  [Register.TMode, TIMER_AUTO],
  [Register.TPrescaler, TIMER_PRESCALER_25_US],
  [Register.TReloadHigh, 0],
  [Register.TReloadLow, REPLY_TIMEOUT_COUNTS],
  [Register.TxAsk, FORCE_100_ASK],
  [Register.TxControl, ANTENNA_ON],
);
/** Transceive does not end by itself. */
const END_EXCHANGE = writesOf([Register.Command, Command.Idle], [Register.ComIrq, Irq.All]);
const FLUSH = writesOf([Register.FifoLevel, FLUSH_FIFO]);
const LOAD_WAKE_UP = writesOf([Register.FifoData, Air.WakeUp]);

/** How to choose a framing, and how to send what is in the FIFO with it. */
type Framing = Readonly<Record<"select" | "send", Writes>>;

/** `lastByteBits` is 0 for a whole byte. */
function framingOf(lastByteBits: number): Framing {
  return Object.freeze({
    select: writesOf([Register.BitFraming, lastByteBits]),
    send: writesOf([Register.Command, Command.Transceive], [Register.BitFraming, START_SEND | lastByteBits]),
  });
}

const WHOLE_BYTES = framingOf(0);
const SHORT_FRAME = framingOf(Air.WakeUpBits);
/** What nearly every poll writes, in one list, since on XS the calls between would cost as much as the writes. */
const WAKE_UP_AGAIN = Object.freeze([...END_EXCHANGE, ...LOAD_WAKE_UP, ...SHORT_FRAME.send]);

class Mfrc522 implements TagReader {
  idHigh = 0;
  idLow = 0;
  restarts = 0;

  private readonly chip: Registers;
  // Frames for the FIFO, with their contents from index 1.
  private readonly anticollision = new Uint8Array(3);
  private readonly idPart = new Uint8Array(1 + Air.IdPartBytes);
  private readonly select = new Uint8Array(3 + Air.IdPartBytes + 2);

  private state = State.ResetDue;
  private sinceMs = 0;
  private failures = 0;
  private timeouts = 0;
  private framing = WHOLE_BYTES;
  private firstThreeBytes = 0;

  constructor(spi: Spi) {
    this.chip = new Registers(spi);
  }

  poll(nowMs: number): TagPoll {
    if (this.state < State.Presence) return this.startUp(nowMs);
    const outcome = this.chip.read(Register.ComIrq) & (Irq.Rx | Irq.Timer);
    // A reset turns the antenna off, and a loose wire reads as all zeros or all ones. Neither ends in a plain time-out,
    // so after one of those the check is seldom worth an access.
    const trusted = outcome === Irq.Timer && (this.timeouts = (this.timeouts + 1) & 7) !== 1;
    if (!trusted && this.chip.read(Register.TxControl) !== ANTENNA_ON) return this.fail();
    if (outcome !== Irq.Timer) return outcome === 0 ? this.wait(nowMs) : this.takeReply(nowMs);
    this.failures = 0;
    this.sinceMs = nowMs;
    if (this.state === State.Presence) this.chip.write(WAKE_UP_AGAIN);
    else this.startOver();
    return TagPoll.Nothing;
  }

  restart(): void {
    if (this.state < State.Presence) return;
    this.state = State.ResetDue;
    this.restarts++;
  }

  private nothing(): TagPoll {
    return this.failures < FAILURES_UNTIL_DEAD ? TagPoll.Nothing : TagPoll.Dead;
  }

  private startUp(nowMs: number): TagPoll {
    if (this.state === State.ResetDue) {
      this.chip.write(RESET);
      this.state = State.Resetting;
      this.sinceMs = nowMs;
    } else if (elapsedMs(this.sinceMs, nowMs) >= RESET_MS) {
      this.chip.write(CONFIGURE);
      this.framing = WHOLE_BYTES;
      this.timeouts = 0;
      this.sinceMs = nowMs;
      this.wakeUp();
    }
    return this.nothing();
  }

  private fail(): TagPoll {
    this.failures++;
    this.restart();
    return this.nothing();
  }

  private wait(nowMs: number): TagPoll {
    return elapsedMs(this.sinceMs, nowMs) >= HUNG_MS ? this.fail() : this.nothing();
  }

  /** The tag fell silent before its id was known. */
  private startOver(): void {
    this.chip.write(END_EXCHANGE);
    this.wakeUp();
  }

  private takeReply(nowMs: number): TagPoll {
    const chip = this.chip;
    const usable = elapsedMs(this.sinceMs, nowMs) >>> 0 < STALE_MS && (chip.read(Register.Error) & ERRORS) === 0;
    this.failures = 0;
    this.sinceMs = nowMs;
    const replyBytes = usable ? chip.read(Register.FifoLevel) : 0;
    const idPartRead = replyBytes === Air.IdPartBytes && this.readIdPart();
    chip.write(END_EXCHANGE);
    if (!idPartRead) chip.write(FLUSH);
    return this.follow(replyBytes, idPartRead);
  }

  /** Sends what comes after a reply. A tag need not be selected once its whole id is known. */
  private follow(replyBytes: number, idPartRead: boolean): TagPoll {
    const state = this.state;
    const part = this.idPart;
    if (state === State.Presence && replyBytes === Air.WakeUpReplyBytes) {
      this.askForIdPart(Air.CascadeLevel1, State.FirstIdPart);
      return TagPoll.Answered;
    }
    if (state === State.FirstIdPart && idPartRead && part[1] === Air.CascadeTag) {
      this.firstThreeBytes = (part[2] << 16) | (part[3] << 8) | part[4];
      this.selectFirstPart();
      return TagPoll.Nothing;
    }
    if (state === State.Selection && replyBytes === Air.SelectReplyBytes) {
      this.askForIdPart(Air.CascadeLevel2, State.SecondIdPart);
      return TagPoll.Nothing;
    }

    this.wakeUp();
    // A cascade tag in the second part would mean a 10-byte id.
    const idDue = state === State.FirstIdPart || state === State.SecondIdPart;
    if (!idDue || !idPartRead || part[1] === Air.CascadeTag) return TagPoll.Nothing;
    this.idHigh = state === State.FirstIdPart ? 4 << 24 : (7 << 24) | this.firstThreeBytes;
    this.idLow = (part[1] << 24) | (part[2] << 16) | (part[3] << 8) | part[4];
    return TagPoll.Identified;
  }

  /** Empties the FIFO into `idPart`, and says whether the check byte holds. */
  private readIdPart(): boolean {
    const part = this.idPart;
    this.chip.readFifo(part);
    return (part[1] ^ part[2] ^ part[3] ^ part[4]) === part[5];
  }

  private wakeUp(): void {
    this.chip.write(LOAD_WAKE_UP);
    this.send(SHORT_FRAME, State.Presence);
  }

  private askForIdPart(cascadeLevel: number, state: State): void {
    const frame = this.anticollision;
    frame[1] = cascadeLevel;
    frame[2] = Air.Anticollision;
    this.chip.writeFifo(frame);
    this.send(WHOLE_BYTES, state);
  }

  private selectFirstPart(): void {
    const frame = this.select;
    const crcAt = frame.length - 2;
    frame.set(this.idPart, 2);
    frame[1] = Air.CascadeLevel1;
    frame[2] = Air.Select;
    const crc = crcA(frame, 1, crcAt);
    frame[crcAt] = crc & 0xff;
    frame[crcAt + 1] = crc >> 8;
    this.chip.writeFifo(frame);
    this.send(WHOLE_BYTES, State.Selection);
  }

  private send(framing: Framing, state: State): void {
    // On a chip that keeps StartSend set, Transceive sends at once, so new framing must be in place before it.
    if (framing !== this.framing) this.chip.write(framing.select);
    this.chip.write(framing.send);
    this.framing = framing;
    this.state = state;
  }
}

/** CRC_A of ISO 14443-3, a byte at a time. The chip's own unit would cost another poll. */
function crcA(bytes: Uint8Array, start: number, end: number): number {
  let crc = 0x6363;
  for (let index = start; index < end; index++) {
    let mixed = bytes[index] ^ crc;
    mixed = (mixed ^ (mixed << 4)) & 0xff;
    crc = (crc >> 8) ^ (mixed << 8) ^ (mixed << 3) ^ (mixed >> 4);
  }
  return crc;
}

const VSPI_PORT = 2;

export const MFRC522 = Object.freeze<Driver<TagReader>>({
  pins: () =>
    claims("MFRC522", [
      ["readerClockPin", "bus", "SCK"],
      ["readerInPin", "input", "MISO"],
      ["readerOutPin", "bus", "MOSI"],
      ["readerSelectPin", "bus", "SDA"],
    ]),

  open: ({ SPI }, wiring) =>
    new Mfrc522(
      new SPI({
        port: VSPI_PORT,
        clock: wiring.readerClockPin,
        in: wiring.readerInPin,
        out: wiring.readerOutPin,
        select: wiring.readerSelectPin,
        active: 0,
        hz: 4_000_000,
        mode: 0,
      }),
    ),
});
