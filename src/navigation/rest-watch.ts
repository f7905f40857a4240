import type { Body } from "../motion/body.js";
import { LineView } from "../motion/line-bar.js";

const SETTLING_TICKS = 25;
const LIFTED_TICKS = 8;
const PUSHED_MM = 25;

/** Notices a standing vehicle being pushed, twisted or picked up. */
export class RestWatch {
  readonly #body: Body;
  #restTicks = 0;
  #changedTicks = 0;
  #odometerMm = 0;
  #heading = 0;
  #view = LineView.Nothing;

  constructor(body: Body) {
    this.#body = body;
  }

  /** Takes the vehicle as it stands now for undisturbed. */
  reset(): void {
    const { drive, pose, bar } = this.#body;
    this.#odometerMm = drive.odometerMm;
    this.#heading = pose.heading;
    this.#view = bar.view;
    this.#changedTicks = 0;
  }

  /** Call in each turn of the control loop, with whether the motors were powered in the last. */
  disturbed(powered: boolean): boolean {
    if (powered) {
      this.#restTicks = 0;
      return false;
    }
    const { drive, pose, bar } = this.#body;
    if (this.#restTicks < SETTLING_TICKS) {
      this.#restTicks = drive.still ? SETTLING_TICKS : this.#restTicks + 1;
      this.reset();
      return false;
    }
    // In the air no light comes back, which reads as tape everywhere or, with light tape, nowhere.
    const rested = this.#view;
    const view = bar.view;
    const changed =
      view === LineView.Crossing ? rested <= LineView.Line : view === LineView.Nothing && rested === LineView.Line;
    this.#changedTicks = changed ? this.#changedTicks + 1 : 0;
    return (
      this.#changedTicks >= LIFTED_TICKS ||
      pose.heading !== this.#heading ||
      Math.abs(drive.odometerMm - this.#odometerMm) > PUSHED_MM
    );
  }
}
