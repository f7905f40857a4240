import { elapsedMs } from "../base/time.js";
import { OPPOSITE } from "../map/directions.js";
import { hasTape, strideOf } from "../map/grid.js";
import type { Planner } from "../planning/planner.js";
import type { Chart } from "./chart.js";

const DETOURS_MAX = 48;

/**
 * The lanes that the vehicle has closed by itself because of an obstacle. Each reopens in time. Closing or reopening
 * a lane is a good part of a tick's work, so changes are queued and `advance` makes one at a time.
 */
export class Detours {
  count = 0;
  readonly #planner: Planner;
  readonly #chart: Chart;
  readonly #closedMs: number;
  /** Oldest first. A lane is its cell times 8 plus its heading. */
  readonly #lanes = new Int32Array(DETOURS_MAX);
  readonly #sinceMs = new Int32Array(DETOURS_MAX);
  /** How many of the oldest are to be reopened early, and how many of the newest have still to be closed. */
  #released = 0;
  #queued = 0;

  constructor(planner: Planner, chart: Chart, closedMs: number) {
    this.#planner = planner;
    this.#chart = chart;
    this.#closedMs = closedMs;
  }

  close(cell: number, heading: number): void {
    if (this.count === DETOURS_MAX || !hasTape(this.#chart.map, cell, heading)) return;
    this.#lanes[this.count++] = (cell << 3) | heading;
    this.#queued++;
  }

  /** The diagonals from either end of a straight lane pass its middle so closely that the body would brush it. */
  closeWithFlanks(cell: number, heading: number): void {
    const map = this.#chart.map;
    if (!hasTape(map, cell, heading)) return;
    this.close(cell, heading);
    if ((heading & 1) === 1) return;
    const end = cell + strideOf(map, heading);
    for (let side = -1; side <= 1; side += 2) {
      this.close(cell, (heading + side) & 7);
      this.close(end, (heading + 4 + side) & 7);
    }
  }

  reopenAll(): void {
    this.#released = this.count - this.#queued;
  }

  /** For when the planner has dropped its closures. */
  forgetAll(): void {
    this.count = this.#released = this.#queued = 0;
  }

  /** Hands a lane over to the user, whose closures do not expire. */
  disown(cell: number, heading: number): void {
    const reverse = ((cell + strideOf(this.#chart.map, heading)) << 3) | OPPOSITE[heading];
    for (let entry = this.count - 1; entry >= 0; entry--) {
      const lane = this.#lanes[entry];
      if (lane === ((cell << 3) | heading) || lane === reverse) this.#remove(entry);
    }
  }

  /** Makes the next change that is due. Returns false if there was none. */
  advance(nowMs: number): boolean {
    const planner = this.#planner;
    if (this.#queued > 0) {
      const entry = this.count - this.#queued--;
      const closures = planner.closureCount;
      planner.setLaneClosed(this.#lanes[entry] >> 3, this.#lanes[entry] & 7, true);
      this.#sinceMs[entry] = nowMs;
      // It was closed already, perhaps by the user, so it is not ours to reopen.
      if (planner.closureCount === closures) this.#remove(entry);
      return true;
    }
    if (this.count === 0) return false;
    if (this.#released === 0 && elapsedMs(this.#sinceMs[0], nowMs) >>> 0 < this.#closedMs) return false;
    planner.setLaneClosed(this.#lanes[0] >> 3, this.#lanes[0] & 7, false);
    this.#remove(0);
    return true;
  }

  #remove(entry: number): void {
    if (entry < this.#released) this.#released--;
    if (entry >= this.count - this.#queued) this.#queued--;
    this.#lanes.copyWithin(entry, entry + 1, this.count);
    this.#sinceMs.copyWithin(entry, entry + 1, this.count);
    this.count--;
  }
}
