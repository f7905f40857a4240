import type { FloorMap } from "./floor-map.js";
import { parseAgv } from "./formats/agv.js";
import { parseMovingAi, parseVoxels } from "./formats/moving-ai.js";
import { parseMatrix, parsePlainText } from "./formats/plain-text.js";
import type { ReadOptions } from "./reading.js";

type Parser = (text: string, name: string, options: ReadOptions) => FloorMap;

/** A format is known by a line near the top, whatever the file is called. */
const SIGNATURES: readonly (readonly [RegExp, Parser])[] = [
  [/^[^\S\r\n]*agv[-_]map\b/im, parseAgv],
  [/^[^\S\r\n]*(type\s+octile|(height|width)[ \t]+\d+[ \t]*$)/im, parseMovingAi],
  [/^[^\S\r\n]*voxel\s+\d/im, parseVoxels],
  [/^[^\S\r\n]*[a-z][\w.]*[ \t]*=[ \t]*\[|^[ \t]*\[\s*(\d|inf)/im, parseMatrix],
];

const SIGNATURE_REACH = 16_384;

/** The reader for a text that announces its format. */
export function announcedParser(text: string, name: string): Parser | undefined {
  const head = text.slice(0, SIGNATURE_REACH);
  return SIGNATURES.find(([signature]) => signature.test(head))?.[1] ?? (/\.agv$/i.test(name) ? parseAgv : undefined);
}

/** Reads the formats that need no library: our own, Moving AI, MATLAB and plain text. `name` is for messages. */
export function parseMap(text: string, name: string, options: ReadOptions = {}): FloorMap {
  return (announcedParser(text, name) ?? parsePlainText)(text, name, options);
}
