import type { VehicleSettings } from "../settings/vehicle-settings.js";

/** As shares of the calibrated contrast between tape and floor. */
const NOISE_SHARE = 0.12;
const SEEN_SHARE = 0.35;
/** More tape than this many widths under the bar is a junction or dirt, and says nothing about our own line. */
const CLEAN_WIDTHS_MAX = 1.25;

export const enum LineView {
  /** The same everywhere: bare floor, or the vehicle is in the air. */
  Nothing,
  /** One line, at `offsetMm`. */
  Line,
  /** Tape, but too much of it to steer by. */
  Clutter,
  /** Tape on both sides of where our own line should be. */
  Crossing,
}

/** Reads the picture under the bar of line sensors. */
export class LineBar {
  view = LineView.Nothing;
  /** How far the bar's centre is to the left of the line. */
  offsetMm = 0;
  /** How far the two sensors that watch for crossings, the wings, are from the centre. */
  readonly wingMm: number;
  readonly halfWidthMm: number;

  readonly #pitchMm: number;
  readonly #leftWing: number;
  readonly #rightWing: number;
  /** 1 where tape reads higher than floor, else -1. Levels times this rise with tape. */
  readonly #polarity: number;
  readonly #tapeThreshold: number;
  readonly #noise: number;
  readonly #seenContrast: number;
  readonly #cleanMassMax: number;

  constructor(settings: VehicleSettings, sensorCount: number) {
    const { sensorPitchMm, tapeWidthMm, darkLevel, brightLevel } = settings;
    const contrast = darkLevel - brightLevel;
    this.#pitchMm = sensorPitchMm;
    this.halfWidthMm = ((sensorCount - 1) * sensorPitchMm) / 2;
    // The wings are the innermost pair that is half a tape's width clear of our own line.
    this.#leftWing = Math.max(0, Math.floor((this.halfWidthMm - tapeWidthMm) / sensorPitchMm));
    this.#rightWing = sensorCount - 1 - this.#leftWing;
    this.wingMm = this.halfWidthMm - this.#leftWing * sensorPitchMm;
    this.#polarity = settings.tape === "dark" ? 1 : -1;
    this.#tapeThreshold = (this.#polarity * (darkLevel + brightLevel)) >> 1;
    this.#noise = (contrast * NOISE_SHARE) | 0;
    this.#seenContrast = (contrast * SEEN_SHARE) | 0;
    this.#cleanMassMax = (contrast * Math.max(Math.ceil(tapeWidthMm / sensorPitchMm), 1) * CLEAN_WIDTHS_MAX) | 0;
  }

  read(levels: readonly number[]): void {
    const polarity = this.#polarity;
    const threshold = this.#tapeThreshold;
    if (levels[this.#leftWing] * polarity > threshold && levels[this.#rightWing] * polarity > threshold) {
      this.view = LineView.Crossing;
      return;
    }

    // Measuring from the barest sensor of the moment cancels a drift in the light.
    const count = levels.length;
    let floor = levels[0] * polarity;
    for (let sensor = 1; sensor < count; sensor++) {
      const level = levels[sensor] * polarity;
      if (level < floor) floor = level;
    }
    floor += this.#noise;
    let mass = 0;
    let moment = 0;
    for (let sensor = 0; sensor < count; sensor++) {
      const tape = levels[sensor] * polarity - floor;
      if (tape <= 0) continue;
      mass += tape;
      moment += tape * sensor;
    }

    if (mass < this.#seenContrast) this.view = LineView.Nothing;
    else if (mass > this.#cleanMassMax) this.view = LineView.Clutter;
    else {
      this.view = LineView.Line;
      this.offsetMm = (moment / mass) * this.#pitchMm - this.halfWidthMm;
    }
  }
}
