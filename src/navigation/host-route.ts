import { NO_DIRECTION } from "../map/directions.js";
import { hasExit, NO_CELL, strideOf } from "../map/grid.js";
import { Fault } from "../safety/faults.js";
import type { Gate } from "../safety/gate.js";
import type { Chart } from "./chart.js";
import { type Job, Outcome, State } from "./job.js";
import type { Localiser } from "./localiser.js";
import type { Pilot, Steps } from "./pilot.js";

/** How many steps beyond the last cell reached the vehicle can hold. */
export const HOST_STEPS_MAX = 256;

/**
 * A route that a host owns. The vehicle drives it only as far as it is allowed, never leaves it, and waits at an
 * obstacle. The host may rewrite the part that it has not yet allowed.
 */
export class HostRoute implements Job, Steps {
  readonly needsPosition = true;
  length = 0;

  readonly #chart: Chart;
  readonly #gate: Gate;
  readonly #localiser: Localiser;
  readonly #pilot: Pilot;
  /** Rings: the heading of each step, and the cell that it leaves. */
  readonly #headings = new Uint8Array(HOST_STEPS_MAX * 2);
  readonly #cells = new Uint16Array(HOST_STEPS_MAX * 2);
  #cancelled = false;

  constructor(chart: Chart, gate: Gate, localiser: Localiser, pilot: Pilot) {
    this.#chart = chart;
    this.#gate = gate;
    this.#localiser = localiser;
    this.#pilot = pilot;
  }

  get bufferBytes(): number {
    return this.#headings.byteLength + this.#cells.byteLength;
  }

  get state(): State {
    const pilot = this.#pilot;
    return pilot.done ? State.Waiting : pilot.blockedS > 0 ? State.Blocked : State.Driving;
  }

  /** True once the route may not be added to: it was cancelled, or the vehicle is no longer where it ended. */
  get closed(): boolean {
    const pilot = this.#pilot;
    return this.#cancelled || (pilot.done && this.cellAt(pilot.reached) !== this.#localiser.cell);
  }

  directionAt(step: number): number {
    return this.#headings[step % (HOST_STEPS_MAX * 2)];
  }

  cellAt(step: number): number {
    return this.#cells[step % (HOST_STEPS_MAX * 2)];
  }

  /** A route may start at either end of the lane that the vehicle stands in. */
  canStartAt(cell: number): boolean {
    return cell !== NO_CELL && (cell === this.#localiser.cell || cell === this.#localiser.behind);
  }

  /** Whether the headings lead on from `cell` by the map's exits. */
  isLegal(cell: number, headings: Uint8Array, count: number): boolean {
    const map = this.#chart.map;
    for (let step = 0; step < count; step++) {
      if (!hasExit(map, cell, headings[step])) return false;
      cell += strideOf(map, headings[step]);
    }
    return true;
  }

  begin(start: number): void {
    if (start !== this.#localiser.cell) this.#localiser.turnBack();
    this.#cells[0] = start;
    this.length = 0;
    this.#cancelled = false;
    this.#pilot.start(this, 0, NO_DIRECTION);
  }

  /** Replaces everything from step `from` on. */
  write(from: number, headings: Uint8Array, count: number): void {
    const map = this.#chart.map;
    let cell = this.cellAt(from);
    for (let step = 0; step < count; step++) {
      this.#headings[(from + step) % (HOST_STEPS_MAX * 2)] = headings[step];
      cell += strideOf(map, headings[step]);
      this.#cells[(from + step + 1) % (HOST_STEPS_MAX * 2)] = cell;
    }
    this.length = from + count;
  }

  allow(limit: number): void {
    if (limit <= this.#pilot.limit) return;
    this.#pilot.limit = limit;
    this.#pilot.done = false;
  }

  cancel(): void {
    this.#cancelled = true;
    this.#pilot.endAtNextCell();
  }

  update(paused: boolean): Outcome {
    const pilot = this.#pilot;
    if (this.#localiser.corrected) {
      this.#localiser.corrected = false;
      this.#gate.trip(Fault.OffRoute);
      return Outcome.Running;
    }
    pilot.update(paused);
    if (!this.#cancelled) return pilot.done && pilot.reached === this.length ? Outcome.Arrived : Outcome.Running;
    return pilot.standing && (pilot.done || paused || pilot.blockedS > 0) ? Outcome.Cancelled : Outcome.Running;
  }
}
