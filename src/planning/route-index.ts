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
 * One landmark's table, aimed at the goals. By the triangle inequality, a route from a cell whose entry lies outside
 * `low` to `high` costs at least the difference. Closing cells and turning only add to that.
 */
export class Landmark {
  offset = 0;
  low = 0;
  high = 0;

  aim(words: Uint16Array, table: number, tableLength: number, axisBits: number, { cells, count }: Goals): void {
    const offset = IndexHeader.Words + table * tableLength;
    let low = LANDMARK_COST_MAX;
    let high = 0;
    while (count) {
      for (let at = offset + (cells[--count] << axisBits), end = at + (1 << axisBits); at < end; at++) {
        const cost = words[at];
        if (cost < low) low = cost;
        if (cost > high) high = cost;
      }
    }
    this.offset = offset;
    this.low = table < words[IndexHeader.FirstTableFrom] ? 0 : low;
    this.high = table < words[IndexHeader.TablesTo] ? high : LANDMARK_COST_MAX;
  }
}

/** The two landmarks that promise most for one query: one beyond the goal, and one behind the start. */
export class Landmarks {
  readonly first = new Landmark();
  readonly second = new Landmark();

  /** Returns the word at which the tables end. */
  choose(words: Uint16Array, cellCount: number, axisBits: number, start: number, goals: Goals): number {
    const tables = words[IndexHeader.Tables];
    const tablesTo = words[IndexHeader.TablesTo];
    const firstTableFrom = words[IndexHeader.FirstTableFrom];
    const tableLength = cellCount << axisBits;
    const toGoal = (goals.cells[0] - start) << axisBits;
    let first = 0;
    let second = 0;
    let most = -LANDMARK_COST_MAX;
    let least = LANDMARK_COST_MAX;
    for (let table = 0, at = IndexHeader.Words + (start << axisBits); table < tables; table++, at += tableLength) {
      const gain = words[at] - words[at + toGoal];
      if (gain > most && table < tablesTo) {
        most = gain;
        first = table;
      }
      if (gain < least && table >= firstTableFrom) {
        least = gain;
        second = table;
      }
    }
    this.first.aim(words, first, tableLength, axisBits, goals);
    this.second.aim(words, second, tableLength, axisBits, goals);
    return IndexHeader.Words + tables * tableLength;
  }
}
