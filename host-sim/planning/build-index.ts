/** Builds what `RouteIndex` reads: costs to and from a few landmarks, and the length of each jump. */
import { INDEX_BYTES_MAX } from "../../src/base/limits.js";
import { HEADING_COUNT } from "../../src/map/directions.js";
import { CellBits, cellCountOf, type Grid, hasExit, NO_CELL } from "../../src/map/grid.js";
import {
  INDEX_VERSION,
  indexByteLength,
  IndexHeader,
  Jump,
  jumpsPerCell,
  LANDMARK_COST_MAX,
} from "../../src/planning/route-index.js";
import { makeSteps } from "../../src/planning/steps.js";
import { costsFrom, costsTo, UNREACHABLE } from "./cost-field.js";

export const TABLES_MAX = 8;

/** Empty where not even two landmark tables fit in `bytesMax`. */
export function buildIndex(grid: Grid, bytesMax: number = INDEX_BYTES_MAX): Uint8Array {
  let tables = TABLES_MAX;
  while (tables > 0 && indexByteLength(grid, tables) > bytesMax) tables--;
  const seed = cellInLargestArea(grid);
  if (tables < 2 || seed === NO_CELL) return new Uint8Array(0);

  const cellCount = cellCountOf(grid);
  const bytes = new Uint8Array(indexByteLength(grid, tables));
  const words = new Uint16Array(bytes.buffer);
  // Where every step costs the same both ways, one table serves both.
  const symmetric = !grid.weighted && !grid.laned;
  const tablesTo = symmetric ? tables : tables >> 1;
  const tablesFrom = symmetric ? tables : tables - tablesTo;
  words.set([INDEX_VERSION, grid.width, grid.height, grid.depth, grid.moves, tables, tablesTo, tables - tablesFrom]);

  const store = (table: number, costs: Uint32Array): void => {
    const offset = IndexHeader.Words + table * cellCount;
    for (let cell = 0; cell < cellCount; cell++) {
      words[offset + cell] = costs[cell] < LANDMARK_COST_MAX ? costs[cell] : LANDMARK_COST_MAX;
    }
  };
  // Each landmark is the cell farthest from those before it.
  const nearest = costsFrom(grid, seed);
  for (let count = 0; count < tablesFrom; count++) {
    const landmark = farthestOf(nearest);
    const costs = costsFrom(grid, landmark);
    store(tables - 1 - count, costs);
    if (!symmetric && count < tablesTo) store(count, costsTo(grid, landmark));
    for (let cell = 0; cell < cellCount; cell++) {
      if (costs[cell] < nearest[cell] || (count === 0 && costs[cell] !== UNREACHABLE)) nearest[cell] = costs[cell];
    }
  }
  if (jumpsPerCell(grid) > 0) writeJumps(grid, bytes.subarray(2 * (IndexHeader.Words + tables * cellCount)));
  return bytes;
}

function farthestOf(costs: Uint32Array): number {
  let farthest = NO_CELL;
  for (let cell = 0, most = -1; cell < costs.length; cell++) {
    if (costs[cell] > most && costs[cell] !== UNREACHABLE) most = costs[(farthest = cell)];
  }
  return farthest;
}

/** Landmarks in a sealed pocket would say nothing about the rest. NO_CELL if no cell has an exit. */
function cellInLargestArea(grid: Grid): number {
  const { cells } = grid;
  const steps = makeSteps(grid.moves === 26 ? 26 : 10);
  for (const step of steps) step.fit(grid);
  const seen = new Uint8Array(cellCountOf(grid));
  const stack: number[] = [];
  let best = NO_CELL;
  for (let first = 0, largest = 1; first < seen.length; first++) {
    if (seen[first] || cells[first] >> CellBits.ExitsShift === 0) continue;
    let size = 0;
    for (seen[first] = 1, stack.push(first); stack.length > 0; size++) {
      const cell = stack.pop() as number;
      for (let exits = cells[cell] >> CellBits.ExitsShift, direction = 0; exits !== 0; exits >>= 1, direction++) {
        const next = cell + steps[direction].stride;
        if (exits & 1 && !seen[next]) {
          seen[next] = 1;
          stack.push(next);
        }
      }
    }
    if (size > largest) [best, largest] = [first, size];
  }
  return best;
}

/**
 * A jump ends beside the end of a wall, or for a leading step, where a jump that branches off it leads on. Each is
 * one longer than the jump from the next cell, so one pass against the direction finds them all.
 */
function writeJumps(grid: Grid, jumps: Uint8Array): void {
  const cellCount = cellCountOf(grid);
  const perCell = jumpsPerCell(grid);
  const spacing = HEADING_COUNT / perCell;
  const steps = makeSteps(HEADING_COUNT).filter(({ direction }) => direction % spacing === 0);
  for (const step of steps) step.fit(grid);

  for (const step of steps.toSorted((a, b) => b.sides - a.sides)) {
    const slot = step.direction / spacing;
    const [left, right] = [(slot + 1) % perCell, (slot + perCell - 1) % perCell];
    const order = step.stride > 0 ? -1 : 1;
    for (let cell = order > 0 ? 0 : cellCount - 1; cell >= 0 && cell < cellCount; cell += order) {
      let jump: number = Jump.DeadEnd;
      if (hasExit(grid, cell, step.direction)) {
        const next = cell + step.stride;
        const stops = step.sides
          ? (((grid.cells[next] & ~grid.cells[cell]) >> CellBits.ExitsShift) & step.sides) !== 0
          : (jumps[next * perCell + left] & jumps[next * perCell + right] & Jump.DeadEnd) === 0;
        const onward = jumps[next * perCell + slot];
        jump = stops ? 1 : (onward & Jump.StepsMask) === Jump.StepsMask ? onward : onward + 1;
      }
      jumps[cell * perCell + slot] = jump;
    }
  }
}
