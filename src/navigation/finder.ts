import { directionOf, NO_DIRECTION } from "../map/directions.js";
import { columnOf, layerOf, NO_CELL, rowOf } from "../map/grid.js";
import type { Body } from "../motion/body.js";
import type { Chart } from "./chart.js";
import { type Job, Outcome, State } from "./job.js";
import type { Localiser } from "./localiser.js";
import type { Pilot, Steps } from "./pilot.js";

const SEARCH_CELLS_MAX = 12;
/** How far the distance between the two tags may differ from the map's. */
const DISTANCE_TOLERANCE = 0.1;

const NO_STEPS: Steps = Object.freeze({ length: 0, directionAt: () => NO_DIRECTION });

const enum Phase {
  Creeping,
  Braking,
  Turning,
  Parking,
}

/**
 * Finds the position again. The vehicle creeps along the line that it stands on until it has passed two tags, which
 * give the cell and the heading, and parks on the second. Where the way ends it turns round, once.
 */
export class Finder implements Job {
  readonly state = State.Finding;
  readonly #body: Body;
  readonly #chart: Chart;
  readonly #localiser: Localiser;
  readonly #pilot: Pilot;
  #phase = Phase.Creeping;
  #turnedRound = false;
  #cancelled = false;
  #giveUpAtMm = 0;
  #firstCell = NO_CELL;
  #firstAtMm = 0;

  constructor(body: Body, chart: Chart, localiser: Localiser, pilot: Pilot) {
    this.#body = body;
    this.#chart = chart;
    this.#localiser = localiser;
    this.#pilot = pilot;
  }

  get needsPosition(): boolean {
    return this.#phase === Phase.Parking;
  }

  begin(): void {
    this.#localiser.forget();
    this.#turnedRound = this.#cancelled = false;
    this.#creepOff();
  }

  cancel(): void {
    this.#cancelled = true;
  }

  update(paused: boolean): Outcome {
    const { drive, mover } = this.#body;
    if (this.#cancelled || paused) return drive.still ? Outcome.Cancelled : Outcome.Running;
    switch (this.#phase) {
      case Phase.Creeping:
        this.#creep();
        break;
      case Phase.Braking:
        if (!drive.still) break;
        if (this.#turnedRound) return Outcome.NotFound;
        this.#turnedRound = true;
        this.#phase = Phase.Turning;
        mover.beginTurn(Math.PI);
        break;
      case Phase.Turning:
        if (mover.turn()) this.#creepOff();
        break;
      case Phase.Parking:
        this.#pilot.update(false);
        if (this.#pilot.done || this.#pilot.blockedS > 0) return Outcome.Arrived;
    }
    return Outcome.Running;
  }

  #creepOff(): void {
    const { drive, pose, tracker, mover } = this.#body;
    this.#phase = Phase.Creeping;
    this.#firstCell = NO_CELL;
    this.#giveUpAtMm = drive.odometerMm + SEARCH_CELLS_MAX * this.#chart.map.cellMm;
    this.#localiser.sighting.forget();
    pose.reset(0);
    tracker.reset();
    mover.beginRoll();
  }

  #creep(): void {
    const { drive, tracker, mover, senses, settings } = this.#body;
    const sighting = this.#localiser.sighting;
    tracker.trackUncharted();
    if (sighting.underReader && sighting.cell !== NO_CELL && sighting.cell !== this.#firstCell) {
      const atMm = drive.odometerMm - sighting.sinceMm;
      const heading = this.#firstCell === NO_CELL ? NO_DIRECTION : this.#headingTo(sighting.cell, atMm);
      if (heading !== NO_DIRECTION) {
        this.#localiser.locate(sighting.cell, heading, sighting.sinceMm - sighting.entryMm);
        this.#pilot.start(NO_STEPS, 0, NO_DIRECTION);
        this.#phase = Phase.Parking;
        return;
      }
      this.#firstCell = sighting.cell;
      this.#firstAtMm = atMm;
    }
    const wayEnds = tracker.lost || senses.obstacle;
    if (wayEnds || mover.roll(this.#giveUpAtMm - drive.odometerMm, settings.creepMmPerS)) this.#phase = Phase.Braking;
  }

  /** The heading from the first tag to this one, if a straight drive of the measured length joins them. */
  #headingTo(cell: number, atMm: number): number {
    const map = this.#chart.map;
    const first = this.#firstCell;
    const columns = columnOf(map, cell) - columnOf(map, first);
    const rows = rowOf(map, cell) - rowOf(map, first);
    const straight = columns === 0 || rows === 0 || columns * columns === rows * rows;
    if (!straight || layerOf(map, cell) !== layerOf(map, first)) return NO_DIRECTION;
    const apartMm = Math.sqrt(columns * columns + rows * rows) * map.cellMm;
    // The first tag may have been read from a stand, anywhere within its reach.
    const toleranceMm = apartMm * DISTANCE_TOLERANCE + 2 * this.#body.settings.tagReachMm;
    if (Math.abs(atMm - this.#firstAtMm - apartMm) > toleranceMm) return NO_DIRECTION;
    return directionOf(Math.sign(columns), Math.sign(rows), 0);
  }
}
