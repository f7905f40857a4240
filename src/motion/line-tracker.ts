import type { Drive } from "./drive.js";
import type { LanePose } from "./lane-pose.js";
import { type LineBar, LineView } from "./line-bar.js";

/** Longer than a gap in the tape, and short enough that the axle stops before the tape's end. */
const BLIND_MAX_MM = 40;
/** Where no line has been seen since setting off there may be none, and then the axle is leaving the tape too. */
const BLIND_START_MM = 22;
/** A junction hides the line too, but for longer and harmlessly. */
const CLUTTER_BLINDNESS = 0.25;
/** How far a junction still bends the sighted line after it has stopped looking like one. */
const CLUTTER_FRINGE_MM = 15;

/** Feeds sightings of the line to the pose, and notices when there have been none for too long. */
export class LineTracker {
  /** Travel since the line was last seen, where it should have been. */
  #blindMm = 0;
  /** The part of it that was over bare floor. */
  gapMm = 0;
  readonly #bar: LineBar;
  readonly #pose: LanePose;
  readonly #drive: Drive;
  #clearOfClutterMm = 0;

  constructor(bar: LineBar, pose: LanePose, drive: Drive) {
    this.#bar = bar;
    this.#pose = pose;
    this.#drive = drive;
  }

  get lost(): boolean {
    return this.#blindMm > BLIND_MAX_MM;
  }

  /** For setting off on a new heading. */
  reset(): void {
    this.#blindMm = BLIND_MAX_MM - BLIND_START_MM;
    this.gapMm = 0;
  }

  /** One turn of the control loop along a lane. In a junction the line is only looked for, and odometry steers. */
  track(inJunction: boolean): void {
    const bar = this.#bar;
    const view = bar.view;
    const forwardMm = this.#drive.forwardMm;
    if (view === LineView.Line) {
      this.#blindMm = this.gapMm = 0;
      if (!inJunction) this.#pose.seeLine(bar.offsetMm, forwardMm);
    } else {
      const blind = view === LineView.Nothing || (view === LineView.Crossing && !inJunction);
      if (view === LineView.Nothing) this.gapMm += forwardMm;
      this.#blindMm += blind ? forwardMm : forwardMm * CLUTTER_BLINDNESS;
    }
  }

  /** The same without a map, so a junction is known only once it is seen. */
  trackUncharted(): void {
    const view = this.#bar.view;
    if (view === LineView.Clutter || view === LineView.Crossing) this.#clearOfClutterMm = 0;
    else this.#clearOfClutterMm += this.#drive.forwardMm;
    this.track(this.#clearOfClutterMm < CLUTTER_FRINGE_MM);
  }
}
