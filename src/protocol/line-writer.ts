import { crc16 } from "../base/crc.js";
import type { SerialLine } from "../base/ports.js";
import { Ascii, BASE64_CODES, HEX_CODES } from "./ascii.js";
import { type Command, type Field, FieldKind } from "./command.js";
import type { Payload } from "./payload.js";

export const NO_SEQUENCE = -1;

/** Builds one line without making a string, and sends it as the transmitter makes room. */
export class LineWriter {
  readonly #bytes: Uint8Array;
  readonly #payload: Payload;
  #length = 0;
  #sent = 0;
  #checked = false;

  constructor(capacityBytes: number, payload: Payload) {
    this.#bytes = new Uint8Array(capacityBytes);
    this.#payload = payload;
  }

  /** Sends what it can. Returns true once the whole line has gone. */
  flush(line: SerialLine): boolean {
    if (this.#sent < this.#length) this.#sent += line.write(this.#bytes, this.#sent, this.#length);
    return this.#sent === this.#length;
  }

  discard(): void {
    this.#length = this.#sent = 0;
  }

  resend(): void {
    this.#sent = 0;
  }

  /** With NO_SEQUENCE the line is for a person: it has no checksum, and its fields are named. */
  begin(sequence: number, firstWord: string): void {
    this.discard();
    this.#checked = sequence !== NO_SEQUENCE;
    if (this.#checked) {
      this.#byte(Ascii.At);
      this.#integer(sequence);
      this.#byte(Ascii.Space);
    }
    this.#text(firstWord);
  }

  word(word: string): void {
    this.#byte(Ascii.Space);
    this.#text(word);
  }

  reply(command: Command, values: Readonly<Record<string, number>>): void {
    const { reply, replyNames } = command;
    for (let index = 0; index < replyNames.length; index++) {
      const name = replyNames[index];
      this.#bytes[this.#length++] = Ascii.Space;
      if (!this.#checked) {
        this.#text(name);
        this.#byte(Ascii.Equals);
      }
      this.#value(reply[name], values[name]);
    }
  }

  /** The arguments and the description, for `help`. */
  usage(command: Command): void {
    const { args, argNames } = command;
    for (let index = 0; index < argNames.length; index++) {
      const optional = args[argNames[index]].optional;
      this.#byte(Ascii.Space);
      this.#byte(optional ? Ascii.OpenBracket : Ascii.Less);
      this.#text(argNames[index]);
      this.#byte(optional ? Ascii.CloseBracket : Ascii.Greater);
    }
    this.#byte(Ascii.Space);
    this.#byte(Ascii.Minus);
    this.word(command.help);
  }

  end(): void {
    if (this.#checked) {
      const checksum = crc16(this.#bytes, 1, this.#length);
      this.#byte(Ascii.Star);
      this.#hex(checksum, 4);
    } else this.#byte(Ascii.Return);
    this.#byte(Ascii.LineFeed);
  }

  #value(field: Field, value: number): void {
    switch (field.kind) {
      case FieldKind.Integer:
        return this.#integer(value | 0);
      case FieldKind.Word:
        return this.#text(field.words[value - field.min]);
      case FieldKind.Hex:
        return this.#hex(value, 8);
      case FieldKind.Data:
        return this.#base64(value);
      case FieldKind.Text:
        // The board's only text is digits, which need no escaping.
        for (let at = 0; at < value; at++) this.#bytes[this.#length++] = this.#payload.bytes[at];
    }
  }

  #byte(byte: number): void {
    this.#bytes[this.#length++] = byte;
  }

  #text(text: string): void {
    const bytes = this.#bytes;
    const count = text.length;
    const start = this.#length;
    for (let at = 0; at < count; at++) bytes[start + at] = text.charCodeAt(at);
    this.#length = start + count;
  }

  #integer(value: number): void {
    const bytes = this.#bytes;
    let start = this.#length;
    if (value < 0) {
      bytes[start++] = Ascii.Minus;
      value = -value;
    }
    let last = start;
    for (let power = 10; power <= value; power *= 10) last++;
    this.#length = last + 1;
    for (; last > start; last--) {
      const tens = (value / 10) | 0;
      bytes[last] = Ascii.Zero + value - tens * 10;
      value = tens;
    }
    bytes[start] = Ascii.Zero + value;
  }

  #hex(value: number, digits: number): void {
    for (let shift = 4 * digits - 4; shift >= 0; shift -= 4)
      this.#bytes[this.#length++] = HEX_CODES[(value >> shift) & 15];
  }

  #base64(count: number): void {
    const bytes = this.#bytes;
    const plain = this.#payload.bytes;
    const codes = BASE64_CODES;
    let length = this.#length;
    plain[count] = plain[count + 1] = 0;
    for (let at = 0; at < count; at += 3) {
      const group = (plain[at] << 16) | (plain[at + 1] << 8) | plain[at + 2];
      bytes[length++] = codes[group >> 18];
      bytes[length++] = codes[(group >> 12) & 63];
      bytes[length++] = codes[(group >> 6) & 63];
      bytes[length++] = codes[group & 63];
    }
    this.#length = length - ((3 - (count % 3)) % 3);
  }
}
