import { NO_DIRECTION } from "../map/directions.js";
import { type Grid, NO_CELL } from "../map/grid.js";
import { BOARD_CAPACITY, type Capacity, exceededLimit, PlannerLimit } from "./capacity.js";
import { Closures } from "./closures.js";
import { type Estimator, Goals } from "./goals.js";
import type { RouteIndex } from "./route-index.js";
import { type Route, RouteWriter } from "./route.js";
import { Search, type Visit } from "./search.js";
import { emptyGrid } from "./steps.js";

export const enum SearchStatus {
  Idle,
  Searching,
  Found,
  NoRoute,
  StartBlocked,
  GoalBlocked,
}

const enum Phase {
  Clearing,
  Expanding,
  Writing,
}

/** Checking that two runs can change places is not sliced, so on the board their length is bounded. */
const MOVABLE_STEPS_MAX = 128;

/**
 * Finds optimal routes on a grid, a slice at a time. After the constructor nothing allocates. A change of goals,
 * closures or index starts a search in progress again, so its result always holds for the map as it is then.
 */
export class Planner {
  #status = SearchStatus.Idle;
  #phase = Phase.Clearing;
  readonly #search: Search;
  readonly #route: RouteWriter;
  readonly #goals = new Goals();
  readonly #closures: Closures;
  readonly #capacity: Capacity;
  readonly #noGrid = emptyGrid();
  #grid = this.#noGrid;
  #index: RouteIndex | undefined;
  #start = NO_CELL;
  #startHeading = NO_DIRECTION;
  #finalHeading = NO_DIRECTION;
  #estimator: Estimator | undefined;

  constructor(capacity: Capacity) {
    this.#capacity = capacity;
    this.#closures = new Closures(capacity);
    this.#search = new Search(capacity, this.#goals, this.#closures);
    this.#route = new RouteWriter(new Uint8Array(this.#search.heapBuffer.buffer), this.#closures);
  }

  get route(): Route {
    return this.#route;
  }

  get status(): SearchStatus {
    return this.#status;
  }

  /** The cost of the route found, turns included. */
  get cost(): number {
    return this.#status === SearchStatus.Found ? this.#search.cost : 0;
  }

  /** The goal that the route reaches, or NO_CELL. */
  get goal(): number {
    return this.#status === SearchStatus.Found ? this.#search.goal : NO_CELL;
  }

  get expanded(): number {
    return this.#search.expanded;
  }

  get bufferBytes(): number {
    return this.#search.bufferBytes + this.#closures.bufferBytes + this.#goals.bufferBytes;
  }

  /** Drops the search, the goals, the closures and the index. A grid past a limit leaves the planner with no map. */
  load(grid: Grid): boolean {
    const fits = exceededLimit(grid, this.#capacity) === PlannerLimit.None;
    this.cancel();
    this.#grid = fits ? grid : this.#noGrid;
    this.#index = undefined;
    this.#goals.load(this.#grid);
    this.#closures.load(this.#grid);
    this.#search.load(this.#grid);
    return fits;
  }

  /** Adopts an index of the loaded grid, or with `undefined` drops it. False, and no index, if it does not fit. */
  useIndex(index: RouteIndex | undefined, byteLength: number): boolean {
    this.#index = index?.fits(this.#grid, byteLength) ? index : undefined;
    this.#restart();
    return this.#index === index;
  }

  clearGoals(): void {
    this.#goals.clear();
    this.#restart();
  }

  /** The search ends at the nearest goal. False if there is no room for another. */
  addGoal(cell: number): boolean {
    const added = this.#goals.add(cell);
    this.#restart();
    return added;
  }

  /** A closed cell counts as a wall, for the corner rule too. False for a cell off the grid. */
  setCellClosed(cell: number, closed: boolean): boolean {
    const count = this.#closures.count;
    const done = this.#closures.setCell(cell, closed);
    if (this.#closures.count !== count) this.#restart();
    return done;
  }

  /** Closes or reopens both ways. False where there is no lane. */
  setLaneClosed(cell: number, direction: number, closed: boolean): boolean {
    const count = this.#closures.count;
    const done = this.#closures.setLane(cell, direction, closed);
    if (this.#closures.count !== count) this.#restart();
    return done;
  }

  reopenAll(): void {
    const count = this.#closures.count;
    this.#closures.reopenAll();
    if (count > 0) this.#restart();
  }

  /** How many cells and lanes are closed. */
  get closureCount(): number {
    return this.#closures.count;
  }

  /** True for a cell that is neither blocked nor closed. */
  isFree(cell: number): boolean {
    return this.#closures.isFree(cell);
  }

  /** True if the exit exists and no closure affects it. */
  isOpen(cell: number, direction: number): boolean {
    return this.#closures.isOpen(cell, direction);
  }

  /**
   * Either heading may be NO_DIRECTION, for any. With an `estimator` the search is textbook A*, which tries every
   * exit and uses no index; the route is then optimal only if the estimate is never too high.
   */
  begin(start: number, startHeading: number, finalHeading: number, estimator?: Estimator): void {
    this.#start = start;
    this.#startHeading = startHeading;
    this.#finalHeading = finalHeading;
    this.#estimator = estimator;
    this.#status = SearchStatus.Searching;
    this.#restart();
  }

  cancel(): void {
    this.#status = SearchStatus.Idle;
    this.#route.length = 0;
  }

  /** Does about `work` units of the search, each at most about 10,000 instructions on 32-bit XS. */
  advance(work: number): SearchStatus {
    while (work > 0 && this.#status === SearchStatus.Searching) work = this.#advancePhase(work);
    return this.#status;
  }

  /** The open and closed sets of the last search. It allocates, so it is for the host. */
  visits(): Visit[] {
    return this.#phase === Phase.Clearing ? [] : this.#search.visits();
  }

  #restart(): void {
    if (this.#status !== SearchStatus.Searching) return;
    this.#phase = Phase.Clearing;
    this.#search.expanded = 0;
    this.#route.length = 0;
  }

  /** Returns the work left. */
  #advancePhase(work: number): number {
    const search = this.#search;
    switch (this.#phase) {
      case Phase.Clearing:
        work = search.clear(work);
        return work < 0 ? work : work - this.#beginSearch();
      case Phase.Expanding:
        work = search.run(work);
        if (work < 0) return work;
        if (search.goal === NO_CELL) this.#status = SearchStatus.NoRoute;
        else this.#route.begin(search, this.#movableSteps());
        this.#phase = Phase.Writing;
        return work;
      case Phase.Writing:
        if (this.#route.write(search, work)) this.#status = SearchStatus.Found;
        return 0;
    }
  }

  /** The order of the steps is left alone where turns have a price, or the caller wants textbook A*. */
  #movableSteps(): number {
    if (this.#estimator || this.#grid.turnCost > 0) return 0;
    return this.#capacity.wide ? this.#capacity.cells : MOVABLE_STEPS_MAX;
  }

  /** Returns the work done. */
  #beginSearch(): number {
    const goals = this.#goals;
    let blocked = 0;
    while (blocked < goals.count && !this.isFree(goals.cells[blocked])) blocked++;
    if (!this.isFree(this.#start)) this.#status = SearchStatus.StartBlocked;
    else if (blocked === goals.count) this.#status = SearchStatus.GoalBlocked;
    else {
      this.#search.begin(this.#start, this.#startHeading, this.#finalHeading, this.#estimator);
      if (this.#index && !this.#estimator) this.#search.useIndex(this.#index);
      this.#phase = Phase.Expanding;
    }
    return 6 + (blocked >> 1) + (goals.count >> 2);
  }
}

/** The firmware's planner. */
export function boardPlanner(): Planner {
  return new Planner(BOARD_CAPACITY);
}
