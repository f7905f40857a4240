import { elapsedMs } from "../base/time.js";
import { OPPOSITE } from "../map/directions.js";
import { strideOf } from "../map/grid.js";
import type { Planner } from "../planning/planner.js";
import type { Chart } from "./chart.js";

const DETOURS_MAX = 16;

/** The lanes that the vehicle has closed by itself, after finding an obstacle in them. Each reopens in time. */
export class Detours {
  count = 0;
  readonly #planner: Planner;
  readonly #chart: Chart;
  readonly #closedMs: number;
  /** Oldest first. A lane is its cell times 8 plus its heading. */
  readonly #lanes = new Int32Array(DETOURS_MAX);
  readonly #sinceMs = new Int32Array(DETOURS_MAX);

  constructor(planner: Planner, chart: Chart, closedMs: number) {
    this.#planner = planner;
    this.#chart = chart;
    this.#closedMs = closedMs;
  }

  /** False if the lane was not open. */
  close(cell: number, heading: number, nowMs: number): boolean {
    if (!this.#planner.isOpen(cell, heading)) return false;
    if (this.count === DETOURS_MAX) this.#reopenOldest();
    this.#planner.setLaneClosed(cell, heading, true);
    this.#lanes[this.count] = (cell << 3) | heading;
    this.#sinceMs[this.count++] = nowMs;
    return true;
  }

  reopenExpired(nowMs: number): void {
    while (this.count > 0 && elapsedMs(this.#sinceMs[0], nowMs) >>> 0 >= this.#closedMs) this.#reopenOldest();
  }

  reopenAll(): void {
    while (this.count > 0) this.#reopenOldest();
  }

  /** Hands a lane over to the user, whose closures do not expire. */
  disown(cell: number, heading: number): void {
    const reverse = ((cell + strideOf(this.#chart.map, heading)) << 3) | OPPOSITE[heading];
    for (let entry = this.count - 1; entry >= 0; entry--) {
      if (this.#lanes[entry] === ((cell << 3) | heading) || this.#lanes[entry] === reverse) this.#remove(entry);
    }
  }

  #reopenOldest(): void {
    this.#planner.setLaneClosed(this.#lanes[0] >> 3, this.#lanes[0] & 7, false);
    this.#remove(0);
  }

  #remove(entry: number): void {
    this.#lanes.copyWithin(entry, entry + 1);
    this.#sinceMs.copyWithin(entry, entry + 1);
    this.count--;
  }
}
