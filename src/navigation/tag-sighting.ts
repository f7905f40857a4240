import { TagPoll } from "../base/ports.js";
import { NO_CELL } from "../map/grid.js";
import type { Body } from "../motion/body.js";
import type { Chart } from "./chart.js";

/** A tag under the reader is identified again at least this often. */
const FRESH_TICKS = 12;
const ROLLING_MM_PER_S = 40;
/** A tag answers a poll or two after it comes within reach. */
const ENTRY_SHARE_OF_REACH = 0.85;

/** The last tag identified, tied to the place where it first answered rather than where its id arrived. */
export class TagSighting {
  idHigh = 0;
  idLow = 0;
  /** NO_CELL for a tag that is not on the map. */
  cell = NO_CELL;
  /** True for the one tick in which a tag is identified, and `isNew` if it was not the one just before. */
  identified = false;
  isNew = false;
  /** Whether the vehicle rolled into the tag's field. If so, it answered `entryMm` before its centre. */
  rolledOnto = false;
  readonly entryMm: number;

  readonly #body: Body;
  readonly #chart: Chart;
  #answeredAtMm = 0;
  #answeredRolling = false;
  #sightedAtMm = 0;
  #ageTicks = FRESH_TICKS;

  constructor(body: Body, chart: Chart) {
    this.#body = body;
    this.#chart = chart;
    this.entryMm = body.settings.tagReachMm * ENTRY_SHARE_OF_REACH;
  }

  /** How far the vehicle has come since that tag answered. */
  get sinceMm(): number {
    return this.#body.drive.odometerMm - this.#sightedAtMm;
  }

  get underReader(): boolean {
    return this.#ageTicks < FRESH_TICKS;
  }

  /** Makes the next sighting a new one, even of the same tag. */
  forget(): void {
    this.#ageTicks = FRESH_TICKS;
  }

  update(): void {
    const { senses, drive } = this.#body;
    if (this.#ageTicks < FRESH_TICKS) this.#ageTicks++;
    this.identified = senses.tagPoll === TagPoll.Identified;
    if (senses.tagPoll === TagPoll.Answered) {
      this.#answeredAtMm = drive.odometerMm;
      this.#answeredRolling = drive.speedMmPerS > ROLLING_MM_PER_S;
    }
    if (!this.identified) return;

    this.isNew = !this.underReader || senses.tagIdLow !== this.idLow || senses.tagIdHigh !== this.idHigh;
    this.#ageTicks = 0;
    this.#sightedAtMm = this.#answeredAtMm;
    this.rolledOnto = this.isNew && this.#answeredRolling;
    if (!this.isNew) return;
    this.idHigh = senses.tagIdHigh;
    this.idLow = senses.tagIdLow;
    this.cell = this.#chart.map.cellOfTag(this.idHigh, this.idLow);
  }
}
