/** What every reader shares: limits, options, lines and the wording of errors. */
import { InputError } from "../errors.js";

export const FILE_BYTES_MAX = 128 * 2 ** 20;
export const CELLS_MAX = 2 ** 25;
export const SIDE_MAX = 2 ** 16;

// XS is built without Unicode property escapes, so these two classes are spelled out.
/** Control characters, line separators, overrides of the writing direction, and halves of a surrogate pair. */
export const UNPRINTABLE = /[^ -~\xa0-\u2027\u202f-\u2065\u206a-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
/** Near enough: Latin letters, and the blocks of the other scripts. */
export const LETTERS = "A-Za-z\\u00c0-\\u1fff\\u3040-\\ud7ff";

export interface ReadOptions {
  /** The size of a cell or pixel, for a file that does not state one. */
  readonly cellMm?: number;
  /** What 0 means in a plain grid whose other symbols do not settle it. */
  readonly zero?: "free" | "wall";
  /** Hears of what is legal but probably not meant. */
  readonly onWarning?: (message: string) => void;
}

/** A place in a file. Lines and columns count from 1, as editors do. */
export interface Spot {
  readonly name: string;
  readonly line?: number;
  readonly column?: number;
}

export interface Line extends Spot {
  readonly line: number;
  /** Without its line end and trailing space. */
  readonly text: string;
}

export function describeSpot({ name, line, column }: Spot): string {
  return name + (line === undefined ? "" : `, line ${line}`) + (column === undefined ? "" : `, column ${column}`);
}

export function fail(spot: Spot, cause: string): never {
  throw new InputError(`${describeSpot(spot)}: ${cause}`);
}

export function printable(text: string): string {
  return text.replace(new RegExp(UNPRINTABLE, "gu"), " ");
}

/** A user's text inside a message: short, on one line, and unable to steer a terminal. */
export function quote(text: string): string {
  const shown = text.length > 40 ? `${text.slice(0, 40)}...` : text;
  return `"${shown.replace(new RegExp(UNPRINTABLE, "gu"), (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`)}"`;
}

/** Every line, one at a time, so that a long file is refused before it is split. */
export function* linesOf(text: string, name: string): Generator<Line, undefined> {
  const lineEnd = /\r\n?|\n/g;
  let start = text.startsWith("\uFEFF") ? 1 : 0;
  for (let line = 1; start < text.length; line++) {
    const end = lineEnd.exec(text)?.index ?? text.length;
    yield { name, line, text: text.slice(start, end).trimEnd() };
    start = end < text.length ? lineEnd.lastIndex : end;
  }
}

export function* filledLinesOf(text: string, name: string): Generator<Line, undefined> {
  for (const line of linesOf(text, name)) if (line.text !== "") yield line;
}

/** The column at which the match with this index starts, or the one after the text if there are too few. */
export function columnOfMatch(text: string, pattern: RegExp, index: number): number {
  let count = 0;
  for (const match of text.matchAll(pattern)) if (count++ === index) return match.index + 1;
  return text.length + 1;
}

/** Call it before allocating anything of that size. */
export function checkSize(spot: Spot, width: number, height: number, depth = 1): void {
  const sides = depth === 1 ? [width, height] : [width, height, depth];
  const size = sides.join(" x ");
  if (!sides.every((side) => Number.isInteger(side) && side >= 1)) fail(spot, `a map cannot measure ${size} cells`);
  if (Math.max(...sides) > SIDE_MAX) fail(spot, `${size} cells is over the limit of ${SIDE_MAX} a side; crop the map`);
  if (width * height * depth > CELLS_MAX) fail(spot, `${size} is over the limit of ${CELLS_MAX} cells; crop the map`);
}

/** A decimal number and nothing else; `Number` would also take "", "0x10" and "Infinity". */
export function parseNumber(text: string): number | undefined {
  const value = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN;
  return Number.isFinite(value) ? value : undefined;
}

/** A length with its unit: "400mm", "40 cm" or "0.4m". */
export function parseLengthMm(text: string): number | undefined {
  const lower = text.trim().toLowerCase();
  const unit = /[mc]?m$/.exec(lower)?.[0];
  const value = unit === undefined ? undefined : parseNumber(lower.slice(0, -unit.length).trimEnd());
  if (value === undefined) return undefined;
  return Math.round(value * (unit === "m" ? 1e6 : unit === "cm" ? 1e4 : 1e3)) / 1e3;
}

/** A cell size or a radius. The unit may be left out where only one makes sense: 0.4 is metres, 400 millimetres. */
export function parseSizeMm(text: string): number | undefined {
  const bare = parseNumber(text.trim());
  if (bare === undefined) return parseLengthMm(text);
  return bare < 5 ? parseLengthMm(`${bare}m`) : bare >= 50 ? bare : undefined;
}

/** Runs a container's library, and turns whatever it throws into one line about the file. */
export async function readWith<T>(name: string, container: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof InputError) throw error;
    fail({ name }, `this ${container} is damaged (${quote((error as Error).message)}); save it again`);
  }
}
