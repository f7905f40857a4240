/** Splits a uniform floor into regions, and finds for each cell the directions that lead to each of them. */
import { STEP_COST } from "../../src/map/directions.js";
import { CellBits, cellCountOf, type Grid } from "../../src/map/grid.js";
import { SPREAD, type Step } from "../../src/planning/steps.js";
import { type Area, costsFrom, farthestOf, flood } from "./cost-field.js";

/**
 * Each cell's region. The area is halved again and again across its longest way, so the regions are compact and of one
 * size. All other cells are in region 0.
 */
export function splitIntoRegions(grid: Grid, area: Area, count: number): Uint8Array {
  const regions = new Uint8Array(cellCountOf(grid));
  const split = (cells: number[], costs: Uint32Array, first: number, parts: number): void => {
    if (parts < 2 || cells.length < 2) return cells.forEach((cell) => (regions[cell] = first));
    const fromOneEnd = costsFrom(grid, farthestOf(costs, cells));
    const fromOtherEnd = costsFrom(grid, farthestOf(fromOneEnd, cells));
    cells.sort((a, b) => fromOneEnd[a] - fromOtherEnd[a] - (fromOneEnd[b] - fromOtherEnd[b]));
    const half = parts >> 1;
    const cut = Math.round((cells.length * half) / parts);
    split(cells.slice(0, cut), fromOneEnd, first, half);
    split(cells.slice(cut), fromOtherEnd, first + half, parts - half);
  };
  split([...area.cells], area.costs, 0, count);
  return regions;
}

/**
 * A cell's signpost to a region holds the first step of every route into it that is optimal and that the search
 * would not prune. Inside the region it holds every exit. A route from outside passes a cell on the region's border,
 * and is such a route to that cell too, so only those cells need to be tried as goals.
 */
export function signpostsTo(grid: Grid, steps: Step[], regions: Uint8Array, region: number): Uint8Array {
  const exits = regions.map((_, cell) => grid.cells[cell] >> CellBits.ExitsShift);
  const signposts = exits.map((own, cell) => (regions[cell] === region ? own : 0));
  const firstSteps = new Uint8Array(regions.length);
  for (let goal = 0; goal < regions.length; goal++) {
    if (regions[goal] !== region) continue;
    if (!steps.some(({ bit, stride }) => exits[goal] & bit && regions[goal + stride] !== region)) continue;
    firstSteps[goal] = 0xff;
    // The flood settles the nearest cells first, so the first steps from each cell on the way are known by then.
    flood(grid, goal, true, 0, (cell, costs) => {
      if (cell === goal) return;
      let found = 0;
      for (const { bit, stride, direction, onward, sides, forward } of steps) {
        if (!(exits[cell] & bit) || costs[cell + stride] + STEP_COST[direction] !== costs[cell]) continue;
        const opened = sides & ~exits[cell];
        if (firstSteps[cell + stride] & (onward | (((opened * SPREAD) >> 1) & forward))) found |= bit;
      }
      signposts[cell] |= firstSteps[cell] = found;
    });
  }
  return signposts;
}
