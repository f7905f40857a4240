import { cellCountOf, type Grid } from "../map/grid.js";
import type { Goals } from "./goals.js";
import { isUniform } from "./steps.js";

export const INDEX_VERSION = 1;

/** The header's 16-bit words. After it come the landmark tables, and then the jump table. All are little-endian. */
export const enum IndexHeader {
  Version,
  Width,
  Height,
  Depth,
  Moves,
  Tables,
  /** The first tables hold the cost to a landmark, and the last the cost from one. The two ranges may overlap. */
  TablesTo,
  FirstTableFrom,
  Words,
}

/** A landmark's cost saturates here, which only lowers an estimate. */
export const LANDMARK_COST_MAX = 0xffff;

export const enum Jump {
  /** The steps to the next cell at which a route may turn, or else to the wall. */
  StepsMask = 31,
  /** The line ends at a wall and passes no such cell. */
  DeadEnd = 32,
}

/**
 * Only a uniform grid has a jump table. A cell's record holds a jump for each move. Then come the directions whose
 * jumps are worth trying after an arrival along the row, along the column and, with 8 moves, on a diagonal.
 */
export function jumpRecordBytes(grid: Grid): number {
  return !isUniform(grid) ? 0 : grid.moves === 4 ? 4 + 2 : 8 + 3;
}

/** With turn costs, a landmark's table has an entry for each line through a cell: 2 with 4 moves, 4 with 8. */
export function axisBitsOf(grid: Grid): number {
  return grid.turnCost === 0 || grid.depth > 1 ? 0 : grid.moves < 8 ? 1 : 2;
}

export function indexByteLength(grid: Grid, tables: number): number {
  const bytes =
    2 * IndexHeader.Words + cellCountOf(grid) * (((2 * tables) << axisBitsOf(grid)) + jumpRecordBytes(grid));
  return bytes + (bytes & 1);
}

/** Views of an index that the host has built. They are made once, so the bytes may be written later. */
export class RouteIndex {
  readonly words: Uint16Array;
  readonly bytes: Uint8Array;

  constructor(buffer: ArrayBufferLike, byteOffset: number) {
    this.words = new Uint16Array(buffer, byteOffset, (buffer.byteLength - byteOffset) >> 1);
    this.bytes = new Uint8Array(buffer, byteOffset);
  }

  fits(grid: Grid, byteLength: number): boolean {
    const words = this.words;
    const tables = words[IndexHeader.Tables];
    return (
      words[IndexHeader.Version] === INDEX_VERSION &&
      words[IndexHeader.Width] === (grid.width & 0xffff) &&
      words[IndexHeader.Height] === (grid.height & 0xffff) &&
      words[IndexHeader.Depth] === (grid.depth & 0xffff) &&
      words[IndexHeader.Moves] === grid.moves &&
      tables > 0 &&
      byteLength === indexByteLength(grid, tables) &&
      byteLength <= this.bytes.length
    );
  }
}

/**
 * The landmarks that promise most for one query: one beyond the goal, and two behind the start. By the triangle
 * inequality, a route costs at least what it gains on the first, and at least what it loses on the others. Closures
 * only add to that. Each is the offset of its table, and its entry at the goals.
 */
export class Landmarks {
  beyond = 0;
  beyondAtGoal = 0;
  behind = 0;
  behindAtGoal = 0;
  aside = 0;
  asideAtGoal = 0;
  /** What they say of the start. It is 0 with several goals or headings. */
  atStart = 0;

  /** Returns the word at which the tables end. */
  choose(words: Uint16Array, cellCount: number, axisBits: number, start: number, { cells, count }: Goals): number {
    const tableLength = cellCount << axisBits;
    const endOfTo = IndexHeader.Words + words[IndexHeader.TablesTo] * tableLength;
    const firstFrom = IndexHeader.Words + words[IndexHeader.FirstTableFrom] * tableLength;
    const end = IndexHeader.Words + words[IndexHeader.Tables] * tableLength;
    const startPlace = start << axisBits;
    const goalPlace = cells[0] << axisBits;
    let beyond: number = IndexHeader.Words;
    let behind = firstFrom;
    let aside = firstFrom;
    let most = -LANDMARK_COST_MAX;
    let least = LANDMARK_COST_MAX;
    let nextLeast = LANDMARK_COST_MAX;
    for (let table = beyond, gain: number; table < end; table += tableLength) {
      gain = words[table + startPlace] - words[table + goalPlace];
      if (gain > most && table < endOfTo) {
        most = gain;
        beyond = table;
      }
      if (gain >= nextLeast || table < firstFrom) continue;
      aside = gain < least ? behind : table;
      nextLeast = gain < least ? least : gain;
      if (gain < least) {
        least = gain;
        behind = table;
      }
    }

    this.atStart = count > 1 || axisBits > 0 ? 0 : most + least > 0 ? most : 0 - least;

    // With several goals or headings, only the least promising one is certain.
    most = 0;
    least = nextLeast = LANDMARK_COST_MAX;
    for (let place = count << axisBits, at: number, cost: number; place-- > 0;) {
      at = (cells[place >> axisBits] << axisBits) + (place & ((1 << axisBits) - 1));
      if ((cost = words[beyond + at]) > most) most = cost;
      if ((cost = words[behind + at]) < least) least = cost;
      if ((cost = words[aside + at]) < nextLeast) nextLeast = cost;
    }
    this.beyond = beyond;
    this.beyondAtGoal = most;
    this.behind = behind;
    this.behindAtGoal = least;
    this.aside = aside;
    this.asideAtGoal = nextLeast;
    return end;
  }
}
