/** A binary heap that gives the item of the lowest rank first. */
export class PriorityQueue<Item> {
  readonly #items: Item[] = [];
  readonly #ranks: number[] = [];

  push(item: Item, rank: number): void {
    let hole = this.#items.length;
    for (let parent = (hole - 1) >> 1; hole > 0 && this.#ranks[parent] > rank; parent = (hole - 1) >> 1) {
      this.#put(hole, this.#items[parent], this.#ranks[parent]);
      hole = parent;
    }
    this.#put(hole, item, rank);
  }

  pop(): Item | undefined {
    const ranks = this.#ranks;
    const first = this.#items[0];
    const item = this.#items.pop() as Item;
    const rank = ranks.pop() as number;
    if (ranks.length === 0) return first;
    let hole = 0;
    for (let child = 1; child < ranks.length; child = 2 * hole + 1) {
      if (child + 1 < ranks.length && ranks[child + 1] < ranks[child]) child++;
      if (rank <= ranks[child]) break;
      this.#put(hole, this.#items[child], ranks[child]);
      hole = child;
    }
    this.#put(hole, item, rank);
    return first;
  }

  #put(index: number, item: Item, rank: number): void {
    this.#items[index] = item;
    this.#ranks[index] = rank;
  }
}
