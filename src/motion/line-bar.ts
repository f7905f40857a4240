import { LINE_LEVEL_MAX } from "../base/ports.js";
import type { VehicleSettings } from "../settings/vehicle-settings.js";

/** As shares of the calibrated contrast between tape and floor. */
const NOISE_SHARE = 0.12;
const TAPE_SHARE = 0.45;
/** Tape that is wider than this many widths is a junction or dirt, and says nothing about our own line. */
const CLEAN_WIDTHS_MAX = 1.3;
const FLOOR_DRIFT_SHIFT = 5;
const clz32 = Math.clz32;

export const enum LineView {
  /** Bare floor. */
  Nothing,
  /** One line, at `offsetMm`. */
  Line,
  /** Tape, but too much of it to steer by, or in two places. */
  Clutter,
  /** Tape on both sides of where our own line should be. */
  Crossing,
}

/** Reads the picture under the bar of line sensors. Sets of sensors are masks, with the leftmost in bit 0. */
export class LineBar {
  view = LineView.Nothing;
  /** How far the bar's centre is to the left of the line. */
  offsetMm = 0;
  onTape = 0;
  /** The sensors that have seen tape, and bare floor, since `forgetSightings`. */
  everOnTape = 0;
  everOffTape = 0;
  /** In the air less light comes back than from anything on the floor. Dark tape under every sensor looks the same. */
  mayBeLifted = false;
  /** It reads darker than any tape, so this is no cross mark. */
  seesAir = false;
  /** The two sensors that watch for crossings, and how far they are from the centre. */
  readonly wings: number;
  readonly wingMm: number;
  readonly halfWidthMm: number;

  private readonly pitchMm: number;
  private readonly sensorCount: number;
  /** 1 where tape reads higher than floor, else -1. Levels times this rise with tape. */
  private readonly polarity: number;
  private readonly tapeThreshold: number;
  private readonly noise: number;
  private readonly calibratedFloor: number;
  private readonly lineSensorsMax: number;
  private usualFloor = 0;
  /** The level above which `findCentre` last counted tape, and the most by which tape has stood out from that. */
  private lineFloor = LINE_LEVEL_MAX;
  private tapeContrast: number;
  /** What follows from `onTape` alone, which seldom changes: the view, and the sensors that place a line. */
  private shape = LineView.Nothing;
  private firstNear = 0;
  private lastNear = 0;

  constructor(settings: VehicleSettings, sensorCount: number) {
    const { sensorPitchMm, tapeWidthMm, darkLevel, brightLevel } = settings;
    const contrast = darkLevel - brightLevel;
    this.pitchMm = sensorPitchMm;
    this.sensorCount = sensorCount;
    this.halfWidthMm = ((sensorCount - 1) * sensorPitchMm) / 2;
    // The wings are the innermost pair that is half a tape's width clear of our own line.
    const leftWing = Math.max(0, Math.floor((this.halfWidthMm - tapeWidthMm) / sensorPitchMm));
    this.wings = (1 << leftWing) | (1 << (sensorCount - 1 - leftWing));
    this.wingMm = this.halfWidthMm - leftWing * sensorPitchMm;
    this.polarity = settings.tape === "dark" ? 1 : -1;
    this.tapeThreshold = ((settings.tape === "dark" ? brightLevel : -darkLevel) + contrast * TAPE_SHARE) | 0;
    this.noise = (contrast * NOISE_SHARE) | 0;
    this.calibratedFloor = (settings.tape === "dark" ? brightLevel : -darkLevel) + this.noise;
    this.tapeContrast = contrast - this.noise;
    this.lineSensorsMax = Math.floor((tapeWidthMm * CLEAN_WIDTHS_MAX) / sensorPitchMm) + 1;
  }

  /** One stretch of tape that is too wide for a line. A smudge beside the line shows as two. */
  get showsWideTape(): boolean {
    const onTape = this.onTape;
    return this.view >= LineView.Clutter && ((onTape + (onTape & -onTape)) & onTape) === 0;
  }

  /** One line, with two bare sensors to one side. The branches of a fork cover those one after the other. */
  get showsNarrowLine(): boolean {
    return this.view === LineView.Line && ((this.onTape & 3) === 0 || this.onTape >> (this.sensorCount - 2) === 0);
  }

  /** The sensors that are no further than this from the bar's centre. */
  sensorsWithin(distanceMm: number): number {
    let sensors = 0;
    for (let sensor = 0; sensor < this.sensorCount; sensor++) {
      if (Math.abs(sensor * this.pitchMm - this.halfWidthMm) <= distanceMm) sensors |= 1 << sensor;
    }
    return sensors;
  }

  /** How much of a sensor's spot is on tape, from 0 to 1, given its level. */
  shareOf(level: number): number {
    // A vehicle that is switched on over a fork has yet to see a single line.
    const floor = this.lineFloor === LINE_LEVEL_MAX ? this.calibratedFloor : this.lineFloor;
    const share = (level * this.polarity - floor) / this.tapeContrast;
    return share < 0 ? 0 : share > 1 ? 1 : share;
  }

  forgetSightings(): void {
    this.everOnTape = this.everOffTape = 0;
  }

  /** The `unread` sensors gave no level, and read as floor. */
  read(levels: readonly number[], unread = 0): void {
    const polarity = this.polarity;
    const threshold = this.tapeThreshold;
    let floor = threshold;
    let onTape = 0;
    for (let sensor = this.sensorCount - 1, level: number; sensor >= 0; sensor--) {
      level = levels[sensor] * polarity;
      if (level > threshold) onTape |= 1 << sensor;
      else if (level < floor) floor = level;
    }
    this.everOnTape |= onTape;
    this.everOffTape |= ~(onTape | unread);
    if (onTape !== this.onTape) this.classify(onTape);
    if (polarity < 0) this.watchDarkFloor(floor);
    this.seesAir = this.mayBeLifted && (polarity < 0 || this.isDarkerThanTape(levels));
    if (this.shape === LineView.Line) this.findCentre(levels, floor + this.noise);
    else this.view = this.shape;
  }

  private classify(onTape: number): void {
    this.onTape = onTape;
    if (this.polarity > 0) this.mayBeLifted = onTape === (1 << this.sensorCount) - 1;

    // Adding its lowest bit to a run of neighbours carries through the whole run.
    const first = onTape & -onTape;
    if (onTape === 0) this.shape = LineView.Nothing;
    else if ((onTape & this.wings) === this.wings) this.shape = LineView.Crossing;
    else if (((onTape + first) & onTape) !== 0 || onTape >= first << this.lineSensorsMax) this.shape = LineView.Clutter;
    else this.shape = LineView.Line;
    // The sensors on a line are one run, and the one on each side of it counts too.
    this.firstNear = first > 1 ? 30 - clz32(first) : 0;
    this.lastNear = onTape >> (this.sensorCount - 1) ? this.sensorCount - 1 : 32 - clz32(onTape);
  }

  private isDarkerThanTape(levels: readonly number[]): boolean {
    const airLevel = this.lineFloor + this.tapeContrast + (this.noise >> 2);
    for (let sensor = 0; sensor < this.sensorCount; sensor++) if (levels[sensor] <= airLevel) return false;
    return true;
  }

  /** The light drifts slowly, so a step to darker than the floor is the air. */
  private watchDarkFloor(floor: number): void {
    this.usualFloor ||= floor;
    const change = floor - this.usualFloor;
    this.mayBeLifted = this.onTape === 0 && change < -this.noise;
    if (this.view !== LineView.Crossing && floor < this.tapeThreshold) this.usualFloor += change >> FLOOR_DRIFT_SHIFT;
  }

  /** Measuring from the barest sensor of the moment cancels a drift in the light. */
  private findCentre(levels: readonly number[], floor: number): void {
    const polarity = this.polarity;
    let mass = 0;
    let moment = 0;
    for (let sensor = this.firstNear, tape: number; sensor <= this.lastNear; sensor++) {
      tape = levels[sensor] * polarity - floor;
      if (tape <= 0) continue;
      if (tape > this.tapeContrast) this.tapeContrast = tape;
      mass += tape;
      moment += tape * sensor;
    }
    this.lineFloor = floor;
    this.view = mass === 0 ? LineView.Nothing : LineView.Line;
    if (mass > 0) this.offsetMm = (moment / mass) * this.pitchMm - this.halfWidthMm;
  }
}
