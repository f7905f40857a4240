/** 32-bit integers on the board. The host's larger maps need the 53 bits of a double. */
export type IntegerArray = Int32Array | Float64Array;

/** A binary min-heap of integers in a buffer that it is given. */
export class IntegerHeap {
  size = 0;
  readonly #keys: IntegerArray;
  readonly #capacity: number;

  constructor(keys: IntegerArray) {
    this.#keys = keys;
    this.#capacity = keys.length;
  }

  /** False if the heap is full. */
  push(key: number): boolean {
    let hole = this.size;
    if (hole === this.#capacity) return false;
    this.size = hole + 1;
    const keys = this.#keys;
    while (hole > 0) {
      const parent = (hole - 1) >> 1;
      const above = keys[parent];
      if (above <= key) break;
      keys[hole] = above;
      hole = parent;
    }
    keys[hole] = key;
    return true;
  }

  /** Removes the least key. The heap must not be empty. */
  pop(): number {
    const keys = this.#keys;
    const size = --this.size;
    const least = keys[0];
    const sinking = keys[size];
    let hole = 0;
    // The slot past the end still holds `sinking`, so a missing right child needs no test.
    for (let child = 1; child < size; child += child + 1) {
      let below = keys[child];
      const right = keys[child + 1];
      if (right < below) {
        below = right;
        child++;
      }
      if (sinking <= below) break;
      keys[hole] = below;
      hole = child;
    }
    keys[hole] = sinking;
    return least;
  }
}
