import type { Spi } from "../io.js";

export const enum Register {
  Command = 0x01,
  ComIrq = 0x04,
  Error = 0x06,
  FifoData = 0x09,
  FifoLevel = 0x0a,
  BitFraming = 0x0d,
  TxControl = 0x14,
  TxAsk = 0x15,
  TMode = 0x2a,
  TPrescaler = 0x2b,
  TReloadHigh = 0x2c,
  TReloadLow = 0x2d,
}

/** An access starts with the register's number shifted left once, and this bit for a read. */
const READ = 0x80;

/** Writes that are known beforehand, each as the two bytes of its access. */
export type Writes = readonly number[];

export function writesOf(...writes: readonly (readonly [Register, number])[]): Writes {
  return Object.freeze(writes.map(([register, value]) => (register << 1) | (value << 8)));
}

/** The MFRC522's registers over SPI. Chip select rises after every access, and a transfer overwrites its frame. */
export class Registers {
  private readonly spi: Spi;
  /** `pair` as one little-endian word, so that one store refills it. */
  private readonly word = new Uint16Array(1);
  private readonly pair = new Uint8Array(this.word.buffer);

  constructor(spi: Spi) {
    this.spi = spi;
    // Chip select is low from the start, so the first access may be misframed.
    this.read(Register.Command);
  }

  read(register: Register): number {
    const spi = this.spi;
    const pair = this.pair;
    this.word[0] = (register << 1) | READ;
    spi.transfer(pair);
    spi.flush(true);
    return pair[1];
  }

  write(writes: Writes): void {
    const spi = this.spi;
    for (let at = 0, count = writes.length; at < count; at++) {
      this.word[0] = writes[at];
      spi.transfer(this.pair);
      spi.flush(true);
    }
  }

  /** Fills `frame` from index 1, since each answer arrives a byte late. */
  readFifo(frame: Uint8Array): void {
    frame.fill((Register.FifoData << 1) | READ);
    frame[frame.length - 1] = 0;
    this.spi.transfer(frame);
    this.spi.flush(true);
  }

  /** Sends `frame` from index 1. */
  writeFifo(frame: Uint8Array): void {
    frame[0] = Register.FifoData << 1;
    this.spi.transfer(frame);
    this.spi.flush(true);
  }
}
