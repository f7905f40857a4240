import { CellBits, type Grid } from "../map/grid.js";
import { type Closures, Mark } from "./closures.js";
import { emptyGrid, type Step } from "./steps.js";

/** The steps from start to goal. It lasts until the next search begins. */
export interface Route {
  readonly length: number;
  directionAt(step: number): number;
}

const BARRED = -1;

/**
 * Takes a route as straight runs from the goal backwards, and stores it at a byte a step. On the way it takes out
 * zigzags: where a run lies between two in the same direction, those are joined if that is legal and costs the same.
 */
export class RouteWriter implements Route {
  length = 0;
  /** The two runs that may still move. The later one is nearer to the goal. */
  #later: Step | undefined;
  #laterLength = 0;
  #middle: Step | undefined;
  #middleLength = 0;
  readonly #directions: Uint8Array;
  readonly #end: number;
  #grid = emptyGrid();
  readonly #closures: Closures;
  #movableSteps = 0;
  #leadingFirst = false;

  constructor(directions: Uint8Array, closures: Closures) {
    this.#directions = directions;
    this.#end = directions.length;
    this.#closures = closures;
  }

  directionAt(step: number): number {
    return this.#directions[this.#end - this.length + step];
  }

  /**
   * No more than `movableSteps` are moved at once. With `leadingFirst`, the search has taken each leading step as
   * early as it can, which halves what there is to try.
   */
  begin(grid: Grid, movableSteps: number, leadingFirst: boolean): void {
    this.length = 0;
    this.#later = this.#middle = undefined;
    this.#grid = grid;
    this.#movableSteps = movableSteps;
    this.#leadingFirst = leadingFirst;
  }

  /** Adds the run that starts at `cell`. Returns how many steps it may have checked. */
  prepend(cell: number, step: Step, length: number): number {
    const middle = this.#middle;
    if (step === middle) {
      this.#middleLength += length;
      return 0;
    }
    const later = this.#later;
    const laterLength = this.#laterLength;
    const middleLength = this.#middleLength;
    let checked = 0;
    if (step === later && middle) {
      const leadingFirst = this.#leadingFirst;
      if (!(leadingFirst && middle.sides === 0)) {
        checked = length + middleLength;
        if (this.#canSwap(cell, step, length, middle, middleLength)) {
          this.#laterLength += length;
          return checked;
        }
      }
      if (!(leadingFirst && step.sides === 0)) {
        checked += middleLength + laterLength;
        if (this.#canSwap(cell + step.stride * length, middle, middleLength, step, laterLength)) {
          this.#later = middle;
          this.#laterLength = middleLength;
          this.#middle = step;
          this.#middleLength = length + laterLength;
          return checked;
        }
      }
    }
    if (later) this.#store(later, laterLength);
    this.#later = middle;
    this.#laterLength = middleLength;
    this.#middle = step;
    this.#middleLength = length;
    return checked;
  }

  finish(): void {
    if (this.#later) this.#store(this.#later, this.#laterLength);
    if (this.#middle) this.#store(this.#middle, this.#middleLength);
  }

  #store(step: Step, length: number): void {
    const first = this.#end - (this.length += length);
    if (length === 1) this.#directions[first] = step.direction;
    else this.#directions.fill(step.direction, first, first + length);
  }

  #canSwap(cell: number, first: Step, firstLength: number, second: Step, secondLength: number): boolean {
    if (firstLength + secondLength > this.#movableSteps) return false;
    const swapped = this.#costOf(cell, second, secondLength, first, firstLength);
    if (swapped === BARRED) return false;
    return !this.#grid.weighted || swapped === this.#costOf(cell, first, firstLength, second, secondLength);
  }

  /** The cost of two runs on a weighted grid, 0 on any other, or BARRED. */
  #costOf(cell: number, step: Step, length: number, nextStep: Step, nextLength: number): number {
    const { cells, weighted } = this.#grid;
    const closures = this.#closures;
    const marks = closures.count > 0 ? closures.marks : undefined;
    let cost = 0;
    for (;;) {
      const stride = step.stride;
      const exit = step.bit << CellBits.ExitsShift;
      for (const end = cell + stride * length; cell !== end; cell += stride) {
        if (!(cells[cell] & exit)) return BARRED;
        if (marks && marks[cell] & Mark.Disturbed && !(closures.exitsOf(cell) & step.bit)) return BARRED;
        if (weighted) cost += step.cost * (cells[cell + stride] & CellBits.WeightMask);
      }
      if (step === nextStep) return cost;
      step = nextStep;
      length = nextLength;
    }
  }
}
