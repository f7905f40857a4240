import { LINE_BYTES_MAX } from "../base/limits.js";

/** The bytes of the data or text field of the line being served, coming in and then going out. */
export class Payload {
  readonly bytes = new Uint8Array(LINE_BYTES_MAX);
}
