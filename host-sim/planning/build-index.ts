/** Builds what `RouteIndex` reads: costs to and from a few landmarks and, on a uniform grid, the jumps. */
import { INDEX_BYTES_MAX } from "../../src/base/limits.js";
import { CellBits, cellCountOf, type Grid, NO_CELL } from "../../src/map/grid.js";
import {
  axisBitsOf,
  INDEX_VERSION,
  indexByteLength,
  IndexHeader,
  jumpRecordBytes,
  LANDMARK_COST_MAX,
} from "../../src/planning/route-index.js";
import { costsFrom, costsTo, flood, UNREACHABLE } from "./cost-field.js";
import { writeJumps } from "./jump-table.js";

/** More gain little. They come to at most 24 bytes a cell, or 96 KB where a map with turn costs is at its limit. */
const TABLES = 6;
const ONE_WAY_TABLES = 12;

const SEEDS_MAX = 8;

/** Empty where not even two landmark tables fit in `bytesMax`, or there is nowhere to go. */
export function buildIndex(grid: Grid, bytesMax: number = INDEX_BYTES_MAX): Uint8Array {
  const axisBits = axisBitsOf(grid);
  // Where every step costs the same both ways, one table serves both.
  const symmetric = !grid.weighted && !grid.laned;
  let tables = symmetric || axisBits > 0 ? TABLES : ONE_WAY_TABLES;
  while (tables > 0 && indexByteLength(grid, tables) > bytesMax) tables--;
  const spacing = tables < 2 ? undefined : costsInMainArea(grid);
  if (!spacing) return new Uint8Array(0);

  const bytes = new Uint8Array(indexByteLength(grid, tables));
  const words = new Uint16Array(bytes.buffer);
  const tablesTo = symmetric ? tables : tables >> 1;
  const firstTableFrom = symmetric ? 0 : tablesTo;
  words.set([INDEX_VERSION, grid.width, grid.height, grid.depth, grid.moves, tables, tablesTo, firstTableFrom]);

  const tableLength = spacing.length << axisBits;
  for (let count = 0, landmark = NO_CELL; count < tables; count++) {
    // Each landmark is the cell farthest from those before it.
    const backwards = !symmetric && count % 2 === 1;
    if (!backwards) landmark = farthestOf(spacing);
    const costs = flood(grid, landmark, backwards, axisBits);
    const table = symmetric ? count : (count >> 1) + (backwards ? 0 : firstTableFrom);
    const entries = words.subarray(IndexHeader.Words + table * tableLength);
    for (let at = 0; at < tableLength; at++)
      entries[at] = costs[at] < LANDMARK_COST_MAX ? costs[at] : LANDMARK_COST_MAX;
    for (let cell = 0; cell < spacing.length; cell++) {
      const cost = costs[cell << axisBits];
      if (spacing[cell] !== UNREACHABLE && (count === 0 || cost < spacing[cell])) spacing[cell] = cost;
    }
  }
  if (jumpRecordBytes(grid) > 0) writeJumps(grid, bytes.subarray(2 * (IndexHeader.Words + tables * tableLength)));
  return bytes;
}

function farthestOf(costs: Uint32Array): number {
  let farthest = NO_CELL;
  for (let cell = 0, most = -1; cell < costs.length; cell++) {
    if (costs[cell] > most && costs[cell] !== UNREACHABLE) most = costs[(farthest = cell)];
  }
  return farthest;
}

/**
 * A landmark in a sealed pocket, or at the end of a one-way lane, would say nothing about the rest. This tries a few
 * cells, and gives the costs from the one that has the most cells within a round trip, to those cells alone.
 */
function costsInMainArea(grid: Grid): Uint32Array | undefined {
  const cells = grid.cells.subarray(0, cellCountOf(grid));
  const hasExits = (word: number): boolean => word >> CellBits.ExitsShift !== 0;
  let withExits = 0;
  for (let cell = 0; cell < cells.length; cell++) if (hasExits(cells[cell])) withExits++;
  let best: Uint32Array | undefined;
  for (let attempt = 0, largest = 0; attempt < SEEDS_MAX && 2 * largest < withExits; attempt++) {
    // The golden ratio spreads the attempts over the map.
    let seed = Math.floor(((0.5 + attempt * 0.618) % 1) * cells.length);
    while (!hasExits(cells[seed])) seed = (seed + 1) % cells.length;
    const costs = costsFrom(grid, seed);
    const back = grid.laned ? costsTo(grid, seed) : costs;
    let size = 0;
    for (let cell = 0; cell < costs.length; cell++) {
      if (back[cell] === UNREACHABLE) costs[cell] = UNREACHABLE;
      if (costs[cell] !== UNREACHABLE) size++;
    }
    if (size > largest) [best, largest] = [costs, size];
  }
  return best;
}
