import { HEADING_COUNT } from "../../src/map/directions.js";
import { CellBits, cellCountOf, type Grid, strideOf } from "../../src/map/grid.js";
import { costsFrom, costsTo, UNREACHABLE } from "../planning/cost-field.js";

/**
 * Within a region each cell can be reached from every other. A vehicle that makes way stays in its region, so that it
 * is not sent down a one-way lane from which there is no return.
 */
export class Regions {
  readonly #grid: Grid;
  readonly #labels: Int32Array;

  constructor(grid: Grid) {
    this.#grid = grid;
    this.#labels = new Int32Array(cellCountOf(grid)).fill(-1);
  }

  of(cell: number): number {
    const labels = this.#labels;
    if (labels[cell] < 0) {
      const [out, back] = [costsFrom(this.#grid, cell), costsTo(this.#grid, cell)];
      for (let other = 0; other < labels.length; other++) {
        if (out[other] !== UNREACHABLE && back[other] !== UNREACHABLE) labels[other] = cell;
      }
    }
    return labels[cell];
  }

  /** The regions that are left when some cells cannot be entered. */
  around(walls: ReadonlySet<number>): Regions {
    const grid = this.#grid;
    // Where every lane runs both ways, a vehicle can always return the way it came.
    if (!grid.laned || walls.size === 0) return this;
    const cells = grid.cells.slice();
    for (const wall of walls) {
      for (let heading = 0; heading < HEADING_COUNT && wall < cells.length; heading++) {
        const from = wall - strideOf(grid, heading);
        if (from >= 0 && from < cells.length) cells[from] &= ~(1 << (CellBits.ExitsShift + heading));
      }
    }
    return new Regions({ ...grid, cells });
  }
}
