import { Direction, HEADING_COUNT, STEP_COST, STEP_X, STEP_Y } from "../map/directions.js";
import { CellBits, Corners, type Grid, strideOf } from "../map/grid.js";

/** A grid to hold until there is a map. */
export function emptyGrid(): Grid {
  const cells = new Uint16Array(0);
  return { width: 0, height: 0, depth: 0, cells, moves: 4, corners: 0, turnCost: 0, weighted: false, laned: false };
}

/** True for a flat floor where every step costs the same everywhere, so that equal routes can be told apart locally. */
export function isUniform(grid: Grid): boolean {
  if (grid.weighted || grid.laned || grid.turnCost > 0 || grid.depth > 1) return false;
  return grid.moves === 4 || (grid.moves === 8 && grid.corners === Corners.Never);
}

/** The headings up to `eighths` of a circle to each side of `heading`, one bit each. */
function fan(heading: number, eighths: number): number {
  const bits = ((2 << (2 * eighths)) - 1) << ((heading - eighths) & 7);
  return (bits | (bits >> HEADING_COUNT)) & 0xff;
}

/**
 * One direction on the loaded grid. XS reads a field of a small record faster than an element of a table.
 *
 * On a uniform grid most routes have many twins of equal cost, which differ only in the order of their steps. It is
 * enough to search the twin that takes its leading steps (diagonal, or with 4 moves east and west) as early as it
 * can. That route leaves a straight line only where a wall beside it has just ended.
 */
export class Step {
  stride = 0;
  readonly cost: number;
  readonly x: number;
  readonly y: number;
  readonly bit: number;
  /** The directions in which such a route always goes on after this step. */
  onward = 0;
  /** The sides on which it looks for the end of a wall. A leading step has none. */
  sides = 0;
  readonly direction: number;
  readonly #forward: number;

  constructor(direction: number) {
    this.cost = STEP_COST[direction];
    this.x = STEP_X[direction];
    this.y = STEP_Y[direction];
    this.bit = 1 << direction;
    this.direction = direction;
    this.#forward = fan(direction, 2);
  }

  fit(grid: Grid): void {
    const direction = this.direction;
    const fourWay = grid.moves === 4;
    const leading = fourWay ? direction === Direction.E || direction === Direction.W : (direction & 1) === 1;
    this.stride = strideOf(grid, direction);
    this.onward = leading ? fan(direction, fourWay ? 2 : 1) : this.bit;
    this.sides = leading ? 0 : this.#forward - fan(direction, 1);
  }

  /** The sides that are open at `cell` but were not one step back. */
  openedSides(cells: Grid["cells"], cell: number): number {
    return ((cells[cell] & ~cells[cell - this.stride]) >> CellBits.ExitsShift) & this.sides;
  }

  /** The directions that lead round the end of a wall: each opened side, and the diagonal ahead of it. */
  around(openedSides: number): number {
    return (openedSides | (openedSides << 1) | (openedSides >> 1) | (openedSides << 7)) & this.#forward;
  }
}

export function makeSteps(count: number): Step[] {
  return Array.from({ length: count }, (_, direction) => new Step(direction));
}
