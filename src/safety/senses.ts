import { TagPoll, type Chassis } from "../base/ports.js";

const BATTERY_EVERY_TICKS = 8;

/** Everything that the vehicle senses in one tick. On a test rig the host fills it in instead of `read()`. */
export class Senses {
  leftCount = 0;
  rightCount = 0;
  readonly lineLevels: number[];
  readonly hasTagReader: boolean;
  tagPoll = TagPoll.Nothing;
  tagIdHigh = 0;
  tagIdLow = 0;
  emergencyStop = false;
  obstacle = false;
  batteryMv = 0;
  /** Set to have the tag reader restarted before it is next polled. */
  tagReaderSuspect = false;

  readonly #chassis: Chassis;
  #ticksToBattery = 0;

  constructor(chassis: Chassis) {
    this.#chassis = chassis;
    this.lineLevels = new Array<number>(chassis.lineSensors.count).fill(0);
    this.hasTagReader = chassis.tagReader !== undefined;
  }

  read(nowMs: number): void {
    const chassis = this.#chassis;
    this.emergencyStop = chassis.emergencyStop.read();
    this.obstacle = chassis.obstacle.read();
    this.leftCount = chassis.leftEncoder.read();
    this.rightCount = chassis.rightEncoder.read();
    chassis.lineSensors.sample(this.lineLevels);
    if (--this.#ticksToBattery <= 0) {
      this.#ticksToBattery = BATTERY_EVERY_TICKS;
      this.batteryMv = chassis.battery.readMillivolts();
    }
    const reader = chassis.tagReader;
    if (reader === undefined) return;
    if (this.tagReaderSuspect) reader.restart();
    this.tagReaderSuspect = false;
    this.tagPoll = reader.poll(nowMs);
    if (this.tagPoll !== TagPoll.Identified) return;
    this.tagIdHigh = reader.idHigh;
    this.tagIdLow = reader.idLow;
  }
}
