/** The steps from start to goal. It is written from the goal backwards, and lasts until the next search begins. */
export class Route {
  length = 0;
  readonly #directions: Uint8Array;
  readonly #end: number;

  constructor(directions: Uint8Array) {
    this.#directions = directions;
    this.#end = directions.length;
  }

  directionAt(step: number): number {
    return this.#directions[this.#end - this.length + step];
  }

  prepend(direction: number, steps: number): void {
    const first = this.#end - (this.length += steps);
    if (steps === 1) this.#directions[first] = direction;
    else this.#directions.fill(direction, first, first + steps);
  }
}
