/**
 * The stored form of settings: a version byte, then for each setting its id (16 bits) and its value (a double), both
 * little-endian. A flag is 0 or 1, and a choice is its place in the list.
 */
import { defaultsOf, type Setting, type SettingsOf } from "./setting.js";

const VERSION = 1;
const HEADER_BYTES = 1;
const ID_BYTES = 2;
const ENTRY_BYTES = ID_BYTES + 8;

type Value = Setting["initial"];

/** Stores every setting, so that a later change of a default cannot move a pin on a vehicle that is already built. */
export function encodeSettings<Table extends Record<string, Setting>>(
  table: Table,
  values: SettingsOf<Table>,
): Uint8Array {
  const entries = Object.entries(table);
  const view = new DataView(new ArrayBuffer(HEADER_BYTES + entries.length * ENTRY_BYTES));
  view.setUint8(0, VERSION);
  entries.forEach(([key, setting], index) => {
    const offset = HEADER_BYTES + index * ENTRY_BYTES;
    view.setUint16(offset, setting.id, true);
    view.setFloat64(offset + ID_BYTES, toNumber(setting, values[key]), true);
  });
  return new Uint8Array(view.buffer);
}

/**
 * A setting that is not stored, because it is newer than the bytes, takes its default. Ranges are not checked here.
 * Throws on anything that it does not understand, since skipping a setting could change what a pin does.
 */
export function decodeSettings<Table extends Record<string, Setting>>(
  table: Table,
  bytes: Uint8Array,
): SettingsOf<Table> {
  if (bytes.length > 0 && bytes[0] !== VERSION) {
    throw new Error(`the stored settings have format ${bytes[0]}, and this release reads format ${VERSION}`);
  }
  if (bytes.length % ENTRY_BYTES !== HEADER_BYTES) throw new Error("the stored settings are cut short");

  const keyOfId = new Map(Object.keys(table).map((key) => [table[key].id, key]));
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const values: Record<string, Value> = defaultsOf(table);
  for (let offset = HEADER_BYTES; offset < bytes.length; offset += ENTRY_BYTES) {
    const id = view.getUint16(offset, true);
    const key = keyOfId.get(id);
    if (key === undefined) throw new Error(`stored setting number ${id} is from a later release`);
    const stored = view.getFloat64(offset + ID_BYTES, true);
    const value = fromNumber(table[key], stored);
    if (value === undefined) throw new Error(`${key} is stored as ${stored}, which this release does not know`);
    values[key] = value;
  }
  return values as SettingsOf<Table>;
}

function toNumber(setting: Setting, value: Value): number {
  return "choices" in setting ? setting.choices.indexOf(value as string) : Number(value);
}

function fromNumber(setting: Setting, stored: number): Value | undefined {
  if ("choices" in setting) return setting.choices[stored];
  if ("min" in setting) return stored;
  return [false, true][stored];
}
