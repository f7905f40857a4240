import { TICK_MS } from "../../../src/base/limits.js";
import type { Faults } from "../faults.js";
import { RAD_PER_DEG, type Disc, type Pose } from "../floor/frame.js";
import type { Hardware } from "../hardware.js";
import type { Random } from "../random.js";
import { cosine, sine } from "../series.js";
import { Wheel } from "./wheel.js";

/** A differential drive. Its place is the true centre of the axle, which the firmware never sees. */
export class Body implements Disc {
  readonly radiusMm: number;
  readonly left: Wheel;
  readonly right: Wheel;
  xMm = 0;
  yMm = 0;
  layer = 0;
  /** The unit vector straight ahead. */
  aheadX = 1;
  aheadY = 0;
  /** Over the floor in the last step. Negative is backwards, or to the right. */
  speedMmPerS = 0;
  turnDegPerS = 0;
  /** Off the floor, where the wheels spin freely. */
  lifted = false;

  #headingRad = 0;
  readonly #hardware: Hardware;
  readonly #faults: Faults;
  readonly #largerWheel: 1 | -1;

  constructor(hardware: Hardware, faults: Faults, random: Random) {
    this.radiusMm = hardware.bodyDiameterMm / 2;
    this.left = new Wheel(hardware, random.fork("left"));
    this.right = new Wheel(hardware, random.fork("right"));
    this.#hardware = hardware;
    this.#faults = faults;
    this.#largerWheel = random.chance(0.5) ? 1 : -1;
  }

  get moving(): boolean {
    return this.speedMmPerS !== 0 || this.turnDegPerS !== 0;
  }

  pose(): Pose {
    const degrees = this.#headingRad / RAD_PER_DEG;
    return { xMm: this.xMm, yMm: this.yMm, layer: this.layer, headingDeg: ((degrees % 360) + 360) % 360 };
  }

  place(pose: Pose): void {
    this.xMm = pose.xMm;
    this.yMm = pose.yMm;
    this.layer = pose.layer;
    this.lifted = false;
    this.#face(pose.headingDeg * RAD_PER_DEG);
  }

  step(supplyMv: number): void {
    const { left, right } = this;
    const faults = this.#faults;
    left.step(supplyMv, faults.leftMotorReversed, faults.leftMotorStalled);
    right.step(supplyMv, faults.rightMotorReversed, faults.rightMotorStalled);
    if (this.lifted || (left.turnedMm === 0 && right.turnedMm === 0)) {
      this.speedMmPerS = this.turnDegPerS = 0;
      return;
    }

    const rightScale =
      faults.rightWheelScale * this.#hardware.wheelRatio * (1 + this.#largerWheel * faults.unequalWheels);
    const leftMm = left.turnedMm * faults.leftWheelScale * left.grip(faults.slip);
    const rightMm = right.turnedMm * rightScale * right.grip(faults.slip);
    const aheadMm = (leftMm + rightMm) / 2;
    const turnRad = (rightMm - leftMm) / (this.#hardware.trackMm * faults.trackScale);
    const { aheadX, aheadY } = this;
    this.#face(this.#headingRad + turnRad);
    this.xMm += (aheadMm * (aheadX + this.aheadX)) / 2;
    this.yMm += (aheadMm * (aheadY + this.aheadY)) / 2;
    this.speedMmPerS = aheadMm * (1000 / TICK_MS);
    this.turnDegPerS = (turnRad / RAD_PER_DEG) * (1000 / TICK_MS);
  }

  #face(headingRad: number): void {
    this.#headingRad = headingRad;
    this.aheadX = cosine(headingRad);
    this.aheadY = -sine(headingRad);
  }
}
