import { LINE_BYTES_MAX } from "../../src/base/limits.js";
import type { SerialLine } from "../../src/base/ports.js";
import { elapsedMs } from "../../src/base/time.js";
import type { Chip, Platform, Serial, SerialOptions } from "../io.js";
import { USB_BAUD } from "../part-settings.js";
import { claims, type Driver } from "./driver.js";

/** A start bit, eight data bits and a stop bit. */
const BITS_PER_BYTE = 10;
/** For a clock that counts whole milliseconds. */
const DRAIN_MARGIN_MS = 2;
const clz32 = Math.clz32;

/** A UART whose only buffers are its two hardware FIFOs. It is polled, so that nothing runs outside the tick. */
class Uart implements SerialLine {
  private readonly serial: Serial;
  private readonly staging = new Uint8Array(LINE_BYTES_MAX);
  /** The start of `staging` in lengths of 1, 2, 4 and so on. `write` takes a whole view, and a new one allocates. */
  private readonly pieces: Uint8Array[] = [];
  /** Room in the transmit FIFO that is certain. The SDK reports it only once the FIFO has nearly drained. */
  private credit = LINE_BYTES_MAX;
  /** When a write first found no credit, or undefined if there has been some since. */
  private starvedAtMs: number | undefined = undefined;
  /** How long a full transmit FIFO, and the byte that is on its way, take to empty. */
  private readonly drainMs: number;
  private readonly port: number;
  private readonly chip: Chip;

  constructor({ Serial, processor }: Platform, options: Omit<SerialOptions, "onWritable">) {
    this.chip = processor;
    this.port = options.port;
    this.drainMs = Math.ceil(((LINE_BYTES_MAX + 1) * BITS_PER_BYTE * 1_000) / options.baud) + DRAIN_MARGIN_MS;
    for (let length = 1; length <= LINE_BYTES_MAX; length <<= 1) this.pieces.push(this.staging.subarray(0, length));
    this.serial = new Serial({ ...options, onWritable: (space) => this.grant(space) });
  }

  read(bytes: Uint8Array): number {
    const count = this.serial.read(bytes);
    if (count === undefined) return 0;
    // A full FIFO may have overflowed. It can then lose its place, and the SDK never resets it.
    if (count === LINE_BYTES_MAX) this.chip.resetReceiver(this.port);
    return count;
  }

  write(bytes: Uint8Array, start: number, end: number): number {
    const count = end - start < this.credit ? end - start : this.credit;
    if (count <= 0) return start < end && this.hasDrained() ? this.write(bytes, start, end) : 0;
    this.credit -= count;

    const staging = this.staging;
    if (bytes.length <= LINE_BYTES_MAX) {
      staging.set(bytes);
      if (start > 0) staging.copyWithin(0, start);
    } else {
      for (let index = 0; index < count; index++) staging[index] = bytes[start + index];
    }
    for (let left = count, bit: number; left > 0;) {
      bit = 31 - clz32(left);
      this.serial.write(this.pieces[bit]);
      left -= 1 << bit;
      if (left > 0) staging.copyWithin(0, 1 << bit, (1 << bit) + left);
    }
    return count;
  }

  private grant(space: number): void {
    this.credit = space;
    this.starvedAtMs = undefined;
  }

  /** Restores the credit by time. Once the SDK's event queue has dropped one `onWritable`, it never sends another. */
  private hasDrained(): boolean {
    const nowMs = this.chip.nowMs();
    if (elapsedMs((this.starvedAtMs ??= nowMs), nowMs) < this.drainMs) return false;
    this.grant(LINE_BYTES_MAX);
    return true;
  }
}

export function openUsb(platform: Platform): SerialLine {
  return new Uart(platform, { port: 0, receive: 3, transmit: 1, baud: USB_BAUD });
}

/** A transparent serial radio, if there is one. */
export const RADIO = Object.freeze<Driver<SerialLine[]>>({
  pins: (wiring) =>
    wiring.radio
      ? claims("Serial radio", [
          ["radioReceivePin", "input", "TX"],
          ["radioTransmitPin", "bus", "RX"],
        ])
      : [],

  open: (platform, { radio, radioReceivePin: receive, radioTransmitPin: transmit, radioBaud: baud }) =>
    radio ? [new Uart(platform, { port: 1, receive, transmit, baud })] : [],
});
