import type { Body } from "../motion/body.js";
import { LineView } from "../motion/line-bar.js";

// In turns of the control loop.
const SETTLING_TURNS = 25;
const CHANGED_TURNS = 8;

const PUSHED_MM = 25;
/** A step of this share of the tape's contrast is no noise. Light drifts far more slowly, and is followed. */
const STEP_SHARE = 0.12;
const DRIFT_SHIFT = 4;
/** Two sensors can rest on the tape's edges and flicker together. */
const SENSORS_CHANGED = 3;

/** Notices a standing vehicle being pushed or twisted, picked up or put down. */
export class RestWatch {
  readonly #body: Body;
  readonly #levels: number[];
  readonly #step: number;
  #restTurns = 0;
  #changedTurns = 0;
  #odometerMm = 0;
  #heading = 0;
  #view = LineView.Nothing;

  constructor(body: Body) {
    this.#body = body;
    this.#levels = [...body.senses.lineLevels];
    this.#step = ((body.settings.darkLevel - body.settings.brightLevel) * STEP_SHARE) | 0;
  }

  /** Takes the vehicle as it stands now for undisturbed. */
  reset(): void {
    const { drive, pose, bar, senses } = this.#body;
    this.#odometerMm = drive.odometerMm;
    this.#heading = pose.heading;
    this.#view = bar.view;
    this.#changedTurns = 0;
    for (let sensor = 0; sensor < this.#levels.length; sensor++) this.#levels[sensor] = senses.lineLevels[sensor];
  }

  /** Call in each turn of the control loop, with whether the motors were powered in the last. */
  disturbed(powered: boolean): boolean {
    if (powered) {
      this.#restTurns = 0;
      return false;
    }
    const { drive, pose } = this.#body;
    if (this.#restTurns < SETTLING_TURNS) {
      this.#restTurns = drive.still ? SETTLING_TURNS : this.#restTurns + 1;
      if (this.#restTurns === SETTLING_TURNS) this.reset();
      return false;
    }
    this.#changedTurns = this.#floorHasChanged() ? this.#changedTurns + 1 : 0;
    return (
      this.#changedTurns >= CHANGED_TURNS ||
      pose.heading !== this.#heading ||
      Math.abs(drive.odometerMm - this.#odometerMm) > PUSHED_MM
    );
  }

  /** In the air less light comes back than from any floor, or even from dark tape. */
  #floorHasChanged(): boolean {
    const { bar, senses } = this.#body;
    const rested = this.#levels;
    const step = this.#step;
    let changed = 0;
    for (let sensor = 0; sensor < rested.length; sensor++) {
      const change = senses.lineLevels[sensor] - rested[sensor];
      if (change > step || change < -step) changed++;
      else rested[sensor] += change >> DRIFT_SHIFT;
    }
    // With few or digital sensors, a lift may show only as the line going or coming.
    const view = bar.view;
    const lineCameOrWent = view !== this.#view && view !== LineView.Clutter && this.#view !== LineView.Clutter;
    return changed >= SENSORS_CHANGED || (changed > 0 && lineCameOrWent);
  }
}
