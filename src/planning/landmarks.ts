import type { Goals } from "./goals.js";
import { IndexHeader, LANDMARK_COST_MAX } from "./route-index.js";

/**
 * The landmarks that promise most for one query: one beyond the goal, and two behind the start. By the triangle
 * inequality, a route costs at least what it gains on the first, and at least what it loses on the others. Closures
 * only add to that. Each is the offset of its table, and its entry at the goals.
 */
export class Landmarks {
  beyond = 0;
  beyondAtGoal = 0;
  behind = 0;
  behindAtGoal = 0;
  aside = 0;
  asideAtGoal = 0;
  #tableLength = 0;
  #endOfTo = 0;
  #firstFrom = 0;
  #end = 0;

  /** Returns the word at which the tables end. */
  load(words: Uint16Array, tableLength: number): number {
    this.#tableLength = tableLength;
    this.#endOfTo = IndexHeader.Words + words[IndexHeader.TablesTo] * tableLength;
    this.#firstFrom = IndexHeader.Words + words[IndexHeader.FirstTableFrom] * tableLength;
    return (this.#end = IndexHeader.Words + words[IndexHeader.Tables] * tableLength);
  }

  /** Returns what they say of the start, which is 0 with several goals or headings. */
  choose(words: Uint16Array, axisBits: number, start: number, goals: Goals): number {
    const tableLength = this.#tableLength;
    const endOfTo = this.#endOfTo;
    const firstFrom = this.#firstFrom;
    const end = this.#end;
    const startPlace = start << axisBits;
    const goalPlace = goals.first << axisBits;
    let beyond: number = IndexHeader.Words;
    let behind = firstFrom;
    let aside = firstFrom;
    let most = -LANDMARK_COST_MAX;
    let least = LANDMARK_COST_MAX;
    let nextLeast = LANDMARK_COST_MAX;
    for (let table = beyond, gain: number; table < end; table += tableLength) {
      gain = words[table + startPlace] - words[table + goalPlace];
      if (gain > most && table < endOfTo) {
        most = gain;
        beyond = table;
      }
      if (gain >= nextLeast || table < firstFrom) continue;
      if (gain < least) {
        aside = behind;
        nextLeast = least;
        behind = table;
        least = gain;
      } else {
        aside = table;
        nextLeast = gain;
      }
    }

    this.beyond = beyond;
    this.beyondAtGoal = words[beyond + goalPlace];
    this.behind = behind;
    this.behindAtGoal = words[behind + goalPlace];
    this.aside = aside;
    this.asideAtGoal = words[aside + goalPlace];
    if (!axisBits && goals.count === 1) return most + least > 0 ? most : 0 - least;
    this.#allowForAll(words, axisBits, goals);
    return 0;
  }

  /** With several goals or headings, only the least promising one is certain. */
  #allowForAll(words: Uint16Array, axisBits: number, { cells, count }: Goals): void {
    const { beyond, behind, aside } = this;
    for (let place = count << axisBits, at: number, cost: number; --place > 0;) {
      at = (cells[place >> axisBits] << axisBits) + (place & ((1 << axisBits) - 1));
      if ((cost = words[beyond + at]) > this.beyondAtGoal) this.beyondAtGoal = cost;
      if ((cost = words[behind + at]) < this.behindAtGoal) this.behindAtGoal = cost;
      if ((cost = words[aside + at]) < this.asideAtGoal) this.asideAtGoal = cost;
    }
  }
}
