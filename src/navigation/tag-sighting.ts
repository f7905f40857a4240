import { TagPoll } from "../base/ports.js";
import { elapsedMs } from "../base/time.js";
import { NO_CELL } from "../map/grid.js";
import type { Body } from "../motion/body.js";
import type { Chart } from "./chart.js";
import type { EventLog } from "./event-log.js";

/** A tag under the reader is identified again at least this often. */
const FRESH_MS = 130;
const ROLLING_MM_PER_S = 40;
/** A tag answers a poll or two after it comes within reach. */
const ENTRY_SHARE_OF_REACH = 0.85;

/** The last tag identified, tied to the place where it first answered rather than where its id arrived. */
export class TagSighting {
  idHigh = 0;
  idLow = 0;
  /** NO_CELL for a tag that is not on the map. */
  cell = NO_CELL;
  /** Set when a tag is identified, until the localiser has weighed it. `isNew` if it was not the one just before. */
  identified = false;
  isNew = false;
  /** Whether the vehicle rolled into the tag's field. If so, it answered `entryMm` before its centre. */
  rolledOnto = false;
  readonly entryMm: number;

  readonly #body: Body;
  readonly #chart: Chart;
  readonly #log: EventLog;
  #answeredAtMm = 0;
  #answeredRolling = false;
  #sightedAtMm = 0;
  #identifiedAtMs = 0;

  constructor(body: Body, chart: Chart, log: EventLog) {
    this.#body = body;
    this.#log = log;
    this.#chart = chart;
    this.entryMm = body.settings.tagReachMm * ENTRY_SHARE_OF_REACH;
  }

  /** How far the vehicle has come since that tag answered. */
  get sinceMm(): number {
    return this.#body.drive.odometerMm - this.#sightedAtMm;
  }

  get underReader(): boolean {
    return this.idHigh !== 0 && elapsedMs(this.#identifiedAtMs, this.#log.nowMs) >>> 0 < FRESH_MS;
  }

  /** Makes the next sighting a new one, even of the same tag. */
  forget(): void {
    this.#identifiedAtMs = (this.#log.nowMs - FRESH_MS) | 0;
    this.identified = false;
  }

  /** Call in any tick in which the reader has something to say. */
  notice(): void {
    const { senses, drive } = this.#body;
    if (senses.tagPoll === TagPoll.Answered) {
      this.#answeredAtMm = drive.odometerMm;
      this.#answeredRolling = drive.speedMmPerS > ROLLING_MM_PER_S;
    }
    if (senses.tagPoll !== TagPoll.Identified) return;

    this.identified = true;
    this.isNew = !this.underReader || senses.tagIdLow !== this.idLow || senses.tagIdHigh !== this.idHigh;
    this.#identifiedAtMs = this.#log.nowMs;
    this.#sightedAtMm = this.#answeredAtMm;
    this.rolledOnto = this.isNew && this.#answeredRolling;
    if (!this.isNew) return;
    this.idHigh = senses.tagIdHigh;
    this.idLow = senses.tagIdLow;
    this.cell = this.#chart.map.cellOfTag(this.idHigh, this.idLow);
  }
}
