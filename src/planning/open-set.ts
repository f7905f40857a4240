import type { Capacity } from "./capacity.js";
import type { IntegerArray } from "./heap.js";
import { type Labels, Link, NO_STATE } from "./labels.js";

/**
 * The states that wait to be expanded. The search's loop works on these fields itself.
 *
 * One buffer holds a heap from its start and a stack from its end. A heap key is `(F - floor) * stateSpan + state`,
 * so one comparison orders two entries. States as promising as the one being expanded skip the heap, and the newest
 * goes first. A stack entry is `directions * stateSpan + state`, with the directions that are still to be tried, or
 * none for a state that is not yet expanded.
 *
 * A state that finds the buffer full, or whose F does not fit a key, is dropped but stays open in its label. If it
 * could still matter when all else is done, a sweep over the labels expands every open state. That is out of order,
 * but a state that is reached more cheaply is opened again, so the result stays optimal.
 */
export class OpenSet {
  heapSize = 0;
  stackTop = 0;
  /** Keys without their state: that of the state being expanded, and the one from which nothing is queued. */
  priority = 0;
  ceiling = 0;
  /** F is counted as in a label with every link bit set. */
  floor = 0;
  lowestDropped = 0;
  unswept = 0;
  stateSpan = 0;
  readonly capacity: number;
  readonly entries: IntegerArray;
  readonly #keyMax: number;

  constructor({ heapEntries, states, wide }: Capacity) {
    // The finished route takes this buffer's place, at a byte for each step.
    const Entries = wide ? Float64Array : Int32Array;
    this.entries = new Entries(Math.max(heapEntries, Math.ceil(states / Entries.BYTES_PER_ELEMENT)));
    this.capacity = heapEntries | 0;
    this.#keyMax = wide ? Number.MAX_SAFE_INTEGER : 0x7fffffff;
  }

  load(stateCount: number): void {
    for (this.stateSpan = Link.Unit; this.stateSpan < stateCount;) this.stateSpan *= 2;
  }

  /** Empties the set. No F will be below `floor`, and none from `bound` on matters. */
  reset(floor: number, bound: number): void {
    this.heapSize = this.priority = this.unswept = 0;
    this.stackTop = this.capacity;
    this.floor = floor;
    this.lowestDropped = bound;
    this.ceiling = this.#keyMax - this.stateSpan;
  }

  drop(total: number): void {
    if (total < this.lowestDropped) this.lowestDropped = total;
  }

  lowerCeiling(bound: number): void {
    const key = (bound - this.floor) * (this.stateSpan >> Link.Bits);
    if (key < this.ceiling) this.ceiling = key;
  }

  /** False if no dropped state has an F below `bound`. */
  startSweep(labels: Labels, bound: number): boolean {
    if (this.lowestDropped >= bound) return false;
    this.reset(this.lowestDropped, bound);
    this.lowerCeiling(bound);
    this.unswept = labels.stateCount;
    return true;
  }

  /** Looks at a few more labels, and returns the first open state or NO_STATE. */
  sweep(labels: Labels): number {
    for (let count = 0; count < 3 && this.unswept > 0; count++) if (labels.isOpen(--this.unswept)) return this.unswept;
    return NO_STATE;
  }
}
