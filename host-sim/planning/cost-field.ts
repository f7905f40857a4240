import { DIRECTION_COUNT, OPPOSITE, STEP_COST } from "../../src/map/directions.js";
import { CellBits, cellCountOf, type Grid, strideOf } from "../../src/map/grid.js";

export const UNREACHABLE = 0xffffffff;

/** More than the dearest step, so that costs in the queue never share a bucket. */
const BUCKETS = 256;

/** The cost from `source` to every cell, without turn costs. */
export function costsFrom(grid: Grid, source: number): Uint32Array {
  return flood(grid, source, false);
}

/** The cost from every cell to `target`, without turn costs. */
export function costsTo(grid: Grid, target: number): Uint32Array {
  return flood(grid, target, grid.weighted || grid.laned);
}

/** Dial's algorithm. With no goal to aim at and no route to keep, it needs no heap. */
function flood(grid: Grid, origin: number, backwards: boolean): Uint32Array {
  const { cells } = grid;
  const strides = Int32Array.from({ length: DIRECTION_COUNT }, (_, direction) => strideOf(grid, direction));
  const stepCosts = Int32Array.from(STEP_COST);
  const moves = backwards && grid.laned ? entrancesOf(grid, strides) : cells;
  const costs = new Uint32Array(cellCountOf(grid)).fill(UNREACHABLE);
  const buckets = Array.from({ length: BUCKETS }, (): number[] => []);
  const clz32 = Math.clz32;
  costs[origin] = 0;
  buckets[0].push(origin);

  for (let cost = 0, queued = 1; queued > 0; cost++) {
    const bucket = buckets[cost & (BUCKETS - 1)];
    for (queued -= bucket.length; bucket.length > 0;) {
      const cell = bucket.pop() as number;
      if (costs[cell] !== cost) continue;
      for (let directions = moves[cell] >> CellBits.ExitsShift; directions !== 0;) {
        const direction = 31 - clz32(directions);
        directions -= 1 << direction;
        const next = cell + strides[direction];
        const nextCost = cost + stepCosts[direction] * (cells[backwards ? cell : next] & CellBits.WeightMask);
        if (nextCost >= costs[next]) continue;
        costs[next] = nextCost;
        buckets[nextCost & (BUCKETS - 1)].push(next);
        queued++;
      }
    }
  }
  return costs;
}

/** For each cell, the directions from which it can be entered, in the place of its exits. */
function entrancesOf(grid: Grid, strides: Int32Array): Uint32Array {
  const entrances = new Uint32Array(cellCountOf(grid));
  for (let cell = 0; cell < entrances.length; cell++) {
    for (let exits = grid.cells[cell] >> CellBits.ExitsShift, direction = 0; exits !== 0; exits >>= 1, direction++) {
      if (exits & 1) entrances[cell + strides[direction]] |= 1 << (CellBits.ExitsShift + OPPOSITE[direction]);
    }
  }
  return entrances;
}
