/** Builds what `RouteIndex` reads: costs to and from a few landmarks, and the length of each jump. */
import { INDEX_BYTES_MAX } from "../../src/base/limits.js";
import { HEADING_COUNT, OPPOSITE } from "../../src/map/directions.js";
import { CellBits, cellCountOf, type Grid, hasExit, NO_CELL } from "../../src/map/grid.js";
import {
  INDEX_VERSION,
  indexByteLength,
  IndexHeader,
  Jump,
  jumpRecordBytes,
  LANDMARK_COST_MAX,
} from "../../src/planning/route-index.js";
import { makeSteps, SPREAD, type Step } from "../../src/planning/steps.js";
import { costsFrom, costsTo, UNREACHABLE } from "./cost-field.js";

/** At this size a 64 x 64 map is sent in 26 s, and more landmarks gain little. */
const BYTES_PER_CELL_MAX = 24;
const TABLES_BESIDE_JUMPS = 6;

/** Empty where not even two landmark tables fit in `bytesMax`. */
export function buildIndex(grid: Grid, bytesMax: number = INDEX_BYTES_MAX): Uint8Array {
  let tables = jumpRecordBytes(grid) > 0 ? TABLES_BESIDE_JUMPS : BYTES_PER_CELL_MAX / 2;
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
  if (jumpRecordBytes(grid) > 0) writeJumps(grid, bytes.subarray(2 * (IndexHeader.Words + tables * cellCount)));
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
  const recordBytes = jumpRecordBytes(grid);
  const { cells, moves } = grid;
  const spacing = HEADING_COUNT / moves;
  const steps = makeSteps(HEADING_COUNT).filter(({ direction }) => direction % spacing === 0);
  for (const step of steps) step.fit(grid);
  const openedAt = (cell: number, { stride, sides }: Step): number =>
    ((cells[cell] & ~cells[cell - stride]) >> CellBits.ExitsShift) & sides;

  for (const step of steps.toSorted((a, b) => b.sides - a.sides)) {
    const slot = step.direction / spacing;
    const [left, right] = [(slot + 1) % moves, (slot + moves - 1) % moves];
    const order = step.stride > 0 ? -1 : 1;
    for (let cell = order > 0 ? 0 : cellCount - 1; cell >= 0 && cell < cellCount; cell += order) {
      let jump: number = Jump.DeadEnd;
      if (hasExit(grid, cell, step.direction)) {
        const next = (cell + step.stride) * recordBytes;
        const stops = step.sides
          ? openedAt(cell + step.stride, step)
          : ~(jumps[next + left] & jumps[next + right]) & Jump.DeadEnd;
        const onward = jumps[next + slot];
        jump = stops ? 1 : (onward & Jump.StepsMask) === Jump.StepsMask ? onward : onward + 1;
      }
      jumps[cell * recordBytes + slot] = jump;
    }
  }

  for (let cell = 0, record = 0; cell < cellCount; cell++, record += recordBytes) {
    let leadOn = 0;
    for (let slot = 0; slot < moves; slot++) if (jumps[record + slot] < Jump.DeadEnd) leadOn |= steps[slot].bit;
    if (leadOn === 0) continue;
    for (const step of steps) {
      if (!hasExit(grid, cell, OPPOSITE[step.direction])) continue;
      jumps[record + step.onwardSlot] |=
        leadOn & (step.onward | (((openedAt(cell, step) * SPREAD) >> 1) & step.forward));
    }
  }
}
