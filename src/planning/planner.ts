import { NO_DIRECTION } from "../map/directions.js";
import { type Grid, NO_CELL } from "../map/grid.js";
import { BOARD_CAPACITY, type Capacity, exceededLimit, PlannerLimit } from "./capacity.js";
import { Closures } from "./closures.js";
import { type Estimator, Goals } from "./goals.js";
import { NO_STATE } from "./labels.js";
import { IndexHeader, NEAR_CELLS, type RouteIndex } from "./route-index.js";
import { BARRED, type Route, RouteWriter } from "./route.js";
import { Search } from "./search.js";
import { emptyGrid } from "./steps.js";
import { type Visit, visitsOf } from "./visits.js";
import { RouteWork, Work } from "./work.js";

export const enum SearchStatus {
  Idle,
  Searching,
  Found,
  NoRoute,
  StartBlocked,
  GoalBlocked,
}

const enum Phase {
  Starting,
  Clearing,
  Expanding,
  Writing,
}

/**
 * Finds optimal routes on a grid, a slice at a time. After the constructor nothing allocates. A change of goals,
 * closures or index starts a search in progress again, so its result always holds for the map as it is then.
 */
export class Planner {
  #status = SearchStatus.Idle;
  #phase = Phase.Starting;
  readonly #search: Search;
  readonly #route: RouteWriter;
  readonly #goals = new Goals();
  readonly #closures: Closures;
  readonly #capacity: Capacity;
  readonly #swapWorkMax: number;
  readonly #noGrid = emptyGrid();
  #grid = this.#noGrid;
  #nearCells = NEAR_CELLS;
  #start = NO_CELL;
  #startHeading = NO_DIRECTION;
  #finalHeading = NO_DIRECTION;
  #estimator: Estimator | undefined;

  constructor(capacity: Capacity) {
    this.#capacity = capacity;
    this.#swapWorkMax = capacity.wide ? 1 << 30 : RouteWork.SwapMax;
    this.#closures = new Closures(capacity);
    this.#search = new Search(capacity, this.#goals, this.#closures);
    this.#route = new RouteWriter(this.#search, this.#closures);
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
    return this.#status === SearchStatus.Found ? this.#search.goalState >> this.#search.headingBits : NO_CELL;
  }

  get expanded(): number {
    return this.#search.expanded;
  }

  get bufferBytes(): number {
    const { labels, open } = this.#search;
    return labels.values.byteLength + open.entries.byteLength + this.#closures.bufferBytes + this.#goals.bufferBytes;
  }

  /** Drops the search, the goals, the closures and the index. A grid past a limit leaves the planner with no map. */
  load(grid: Grid): boolean {
    const fits = exceededLimit(grid, this.#capacity) === PlannerLimit.None;
    this.cancel();
    this.#grid = fits ? grid : this.#noGrid;
    this.#goals.load(this.#grid);
    this.#closures.load(this.#grid);
    this.#search.load(this.#grid);
    return fits;
  }

  /** Adopts an index of the loaded grid, or with `undefined` drops it. False, and no index, if it does not fit. */
  useIndex(index: RouteIndex | undefined, byteLength: number): boolean {
    const fitting = index?.fits(this.#grid, byteLength) ? index : undefined;
    this.#search.useIndex(fitting);
    this.#nearCells = fitting?.words[IndexHeader.NearCells] || NEAR_CELLS;
    this.#restart();
    return fitting === index;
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

  /** Does about `work` units of the search, each about 10,000 instructions on 32-bit XS. */
  advance(work: number): SearchStatus {
    if (this.#status !== SearchStatus.Searching) return this.#status;
    const search = this.#search;
    work *= Work.Unit;
    if (this.#phase === Phase.Starting && work > 0) {
      work -= this.#tryWithoutSearch();
      if (this.#status !== SearchStatus.Searching) return this.#status;
      this.#phase = Phase.Clearing;
    }
    if (this.#phase === Phase.Clearing && work > 0) {
      work = search.labels.renew(work);
      if (work < 0) return this.#status;
      work -= Work.Begin + Work.BeginPerGoal * this.#goals.count;
      search.begin(this.#start, this.#startHeading, this.#finalHeading, this.#estimator);
      this.#phase = Phase.Expanding;
    }
    if (this.#phase === Phase.Expanding && work > 0) {
      work = search.run(work);
      if (work < 0) return this.#status;
      if (search.goalState === NO_STATE) return (this.#status = SearchStatus.NoRoute);
      // The order of the steps is left alone where turns have a price, or the caller wants textbook A*.
      this.#route.begin(this.#estimator || search.headingBits ? 0 : this.#swapWorkMax);
      this.#phase = Phase.Writing;
    }
    if (work > 0 && this.#route.write(work)) this.#status = SearchStatus.Found;
    return this.#status;
  }

  /** The open and closed sets of the last search. It allocates, so it is for the host. */
  visits(): Visit[] {
    return this.#phase < Phase.Expanding ? [] : visitsOf(this.#search);
  }

  #restart(): void {
    if (this.#status !== SearchStatus.Searching) return;
    this.#phase = Phase.Starting;
    this.#search.expanded = 0;
    this.#route.length = 0;
  }

  /** Settles the status if an end is blocked, or the goal is near and in plain sight. Returns the work done. */
  #tryWithoutSearch(): number {
    const closures = this.#closures;
    const goals = this.#goals;
    const start = this.#start;
    const count = goals.count;
    let blocked = 0;
    while (blocked < count && !closures.isFree(goals.cells[blocked])) blocked++;
    if (!closures.isFree(start)) this.#status = SearchStatus.StartBlocked;
    else if (blocked === count) this.#status = SearchStatus.GoalBlocked;
    if (count > 1 || this.#status !== SearchStatus.Searching) return Work.Start + Work.BeginPerGoal * blocked;

    const grid = this.#grid;
    const x = goals.left - (start % grid.width);
    const y = goals.top - ((start / grid.width) | 0);
    const search = this.#search;
    const near = search.jumps && !closures.count ? this.#nearCells : NEAR_CELLS;
    if (x * x + y * y > near * near) return Work.Start;
    if (grid.depth > 1 || grid.weighted || grid.turnCost > 0 || this.#estimator) return Work.Start;
    search.cost = this.#route.writeDirect(start, x, y);
    if (search.cost !== BARRED) {
      // The start counts as expanded, with the goal as its one successor.
      search.expanded = 1;
      search.goalState = goals.first;
      this.#status = SearchStatus.Found;
    }
    return Work.Start + RouteWork.Direct;
  }
}

/** The firmware's planner. */
export function boardPlanner(): Planner {
  return new Planner(BOARD_CAPACITY);
}
