import { Direction, DIRECTION_COUNT, HEADING_COUNT, NO_DIRECTION, turnBetween } from "../map/directions.js";
import { CellBits, cellCountOf, type Grid, NO_CELL } from "../map/grid.js";
import { type Capacity, ROUTE_COST_MAX, routeCostBound, WIDE_ROUTE_COST_MAX } from "./capacity.js";
import { type Closures, Mark } from "./closures.js";
import type { Estimator, Goals } from "./goals.js";
import { heapPop, heapPush, type IntegerArray } from "./heap.js";
import { Link } from "./labels.js";
import { IndexHeader, Jump, jumpRecordBytes, Landmarks, type RouteIndex } from "./route-index.js";
import type { Trail } from "./route.js";
import { emptyGrid, isUniform, makeSteps, SPREAD, type Step } from "./steps.js";

/** Units of work, each at most about 10,000 instructions on 32-bit XS. */
const enum Work {
  Pop = 2,
  Disturbed = 4,
}
const CLEARED_PER_WORK = 256;
const SWEPT_PER_WORK = 6;

const NO_STATE = -1;
const TIES_MAX = 32;
const SCAN_MAX = 16;

/** What a search knows of one state, for drawing it. */
export interface Visit {
  readonly cell: number;
  readonly open: boolean;
  readonly cost: number;
  /** NO_CELL at the start. */
  readonly parent: number;
}

/** Finds a jump's length without the index, in the index's own form. It gives up after `limit` steps. */
function scan(
  cells: Grid["cells"],
  marks: Closures["marks"] | undefined,
  cell: number,
  step: Step,
  limit: number,
): number {
  const stride = step.stride;
  const sides = step.sides << CellBits.ExitsShift;
  const ahead = step.bit << CellBits.ExitsShift;
  let before = cells[cell];
  let length = 1;
  for (let exits: number; length < limit; length++) {
    exits = cells[(cell += stride)];
    if (exits & ~before & sides || (marks && marks[cell] & Mark.Disturbed)) break;
    if (!(exits & ahead)) return Jump.DeadEnd + length;
    before = exits;
  }
  return length;
}

/** A* in slices. A state is a cell or, with turn costs, a cell and a heading. */
export class Search implements Trail {
  expanded = 0;
  /** The cheapest goal reached so far, and its cost. Both are final when `run` says so. */
  goal = NO_CELL;
  cost = 0;
  readonly heapBuffer: IntegerArray;

  readonly labels: IntegerArray;
  readonly #heapCapacity: number;
  /** States as promising as the one being expanded. They skip the heap, and the newest goes first. */
  readonly #ties: number[] = new Array<number>(TIES_MAX).fill(0);
  readonly steps: Step[];
  /** The step that leads towards the goal, by the signs of its offset. */
  readonly #towards: Step[];
  readonly #goals: Goals;
  readonly #closures: Closures;
  readonly #wide: boolean;

  grid = emptyGrid();
  #stateCount = 0;
  headingBits = 0;
  /** A heap key is `(F - floor) * stateSpan + state`, so one comparison orders two entries. */
  #stateSpan = 0;
  #uniform = false;
  #labelSpan = 0;

  #base = 0;
  #labelsInUse = 0;
  start = NO_CELL;
  #finalHeading = NO_DIRECTION;
  #estimator: Estimator | undefined;
  #prunes = false;
  jumping = false;
  #jumps: Uint8Array | undefined;
  #jumpsOffset = 0;
  #recordBytes = 0;
  #landmarkCosts: Uint16Array | undefined;
  readonly #landmarks = new Landmarks();

  #tieCount = 0;
  #heapSize = 0;
  #floor = 0;
  /** The priority of the state being expanded, and the one from which nothing is queued. */
  #priority = 0;
  #ceiling = 0;
  /** The lowest F of the open states that are not queued, and the cursor of the sweep that finds them again. */
  #lowestDropped = 0;
  #unswept = 0;
  goalState = NO_STATE;

  constructor(capacity: Capacity, goals: Goals, closures: Closures) {
    const Integers = capacity.wide ? Float64Array : Int32Array;
    this.labels = new Integers(capacity.states);
    const heapBuffer = new Integers(
      Math.max(capacity.heapEntries, Math.ceil(capacity.states / Integers.BYTES_PER_ELEMENT)),
    );
    this.heapBuffer = heapBuffer;
    this.#heapCapacity = capacity.heapEntries;
    this.steps = makeSteps(capacity.wide ? DIRECTION_COUNT : Direction.Down + 1);
    this.#towards = this.steps.slice(0, 9);
    this.#goals = goals;
    this.#closures = closures;
    this.#wide = capacity.wide;
  }

  get bufferBytes(): number {
    return this.labels.byteLength + this.heapBuffer.byteLength;
  }

  load(grid: Grid): void {
    const cellCount = cellCountOf(grid);
    this.grid = grid;
    this.headingBits = grid.turnCost === 0 ? 0 : cellCount * HEADING_COUNT <= this.labels.length ? 3 : 2;
    this.#stateCount = cellCount << this.headingBits;
    this.#stateSpan = Link.Unit;
    while (this.#stateSpan < this.#stateCount) this.#stateSpan *= 2;
    this.#uniform = isUniform(grid);
    this.#recordBytes = jumpRecordBytes(grid);
    this.#labelSpan = (routeCostBound(grid) + 1) * Link.Unit;
    for (let direction = 0; direction < this.steps.length; direction++) this.steps[direction].fit(grid);
    for (let heading = 0; heading < HEADING_COUNT; heading++) {
      const step = this.steps[heading];
      const across = step.x > 0 ? Direction.E : Direction.W;
      this.#towards[4 + step.x + 3 * step.y] = grid.moves === 4 && heading & 1 ? this.steps[across] : step;
    }
  }

  /** Makes room for a search's labels. Returns the work left, or -1 if there is more to do. */
  clear(work: number): number {
    const lowestBase = -((this.#wide ? WIDE_ROUTE_COST_MAX : ROUTE_COST_MAX) + 1) * Link.Unit;
    if (this.#base >= lowestBase + this.#labelSpan) return work;
    // Until this is finished, no search fits, however small its map.
    this.#base = lowestBase;
    const end = this.#labelsInUse;
    this.#labelsInUse = Math.max(0, end - work * CLEARED_PER_WORK);
    this.labels.fill(0, this.#labelsInUse, end);
    if (this.#labelsInUse > 0) return -1;
    this.#base = 0;
    return Math.max(0, work - ((end / CLEARED_PER_WORK) | 0));
  }

  /** With an estimator of the caller's, this is textbook A*: every exit is tried. */
  begin(start: number, heading: number, finalHeading: number, estimator: Estimator | undefined): void {
    const simple = this.#goals.count === 1 && this.grid.depth === 1;
    this.#base -= this.#labelSpan;
    if (this.#labelsInUse < this.#stateCount) this.#labelsInUse = this.#stateCount;
    this.start = start;
    this.#finalHeading = finalHeading;
    this.#estimator = estimator ?? (simple ? undefined : this.#goals);
    this.#prunes = estimator === undefined;
    // A jump would pass by any goal but the one it aims at.
    this.jumping = this.#uniform && this.#estimator === undefined;
    this.#jumps = this.#landmarkCosts = undefined;
    this.expanded = 0;
    this.goal = NO_CELL;
    this.#unswept = 0;
    this.#restartQueue(this.#base + Link.Mask);

    const headingBits = this.headingBits;
    const spacing = HEADING_COUNT >> headingBits;
    if (headingBits === 0 || (heading !== NO_DIRECTION && heading % spacing === 0)) this.#seed(heading & 7, 0);
    else for (let to = 0; to < HEADING_COUNT; to += spacing) this.#seed(to, this.#turnCost(heading, to));
  }

  useIndex({ words, bytes }: RouteIndex): void {
    const cellCount = this.#stateCount >> this.headingBits;
    this.#landmarkCosts = words;
    this.#landmarks.choose(words, cellCount, this.start, this.#goals);
    if (!this.jumping || this.#closures.count > 0) return;
    this.#jumps = bytes;
    this.#jumpsOffset = 2 * (IndexHeader.Words + words[IndexHeader.Tables] * cellCount);
  }

  /** Expands states. Returns the work left once the result is final, or -1 if there is more to do. */
  run(work: number): number {
    // XS looks a field up on every use, so the loop works on locals.
    const { labels, steps, headingBits, jumping, start } = this;
    const { cells, width, moves, weighted, turnCost } = this.grid;
    const heap = this.heapBuffer;
    const heapCapacity = this.#heapCapacity;
    const ties = this.#ties;
    const towards = this.#towards;
    const goals = this.#goals;
    const severalGoals = goals.count > 1;
    const goal = goals.cells[0];
    const { left: goalX, top: goalY } = goals;
    const marks = this.#closures.count > 0 ? this.#closures.marks : undefined;
    const estimator = this.#estimator;
    const prunes = this.#prunes;
    const jumps = this.#jumps;
    const jumpsOffset = this.#jumpsOffset;
    const recordBytes = this.#recordBytes;
    const fourWay = moves === 4 || moves === 6 ? 1 : 0;
    const shortAxisCost = fourWay ? 10 : 4;
    const directionMask = jumping ? Link.JumpDirectionMask : Link.DirectionMask;
    const landmarkCosts = this.#landmarkCosts;
    const { offset: firstOffset, low: firstLow, high: firstHigh } = this.#landmarks.first;
    const { offset: secondOffset, low: secondLow, high: secondHigh } = this.#landmarks.second;
    const stateMask = this.#stateSpan - 1;
    const keyScale = this.#stateSpan >> Link.Bits;
    const expansionWork = this.#uniform ? 1 : 3;
    const clz32 = Math.clz32;
    let tieCount = this.#tieCount;
    let heapSize = this.#heapSize;
    let priority = this.#priority;
    let ceiling = this.#ceiling;
    let floor = this.#floor;
    let expanded = this.expanded;
    let finished = false;
    let level = 0;

    while (work > 0) {
      let state: number;
      work -= expansionWork;
      if (tieCount) {
        state = ties[--tieCount];
      } else if (this.#unswept) {
        state = this.#sweep();
        if (state === NO_STATE) continue;
      } else if (heapSize && priority < ceiling) {
        priority = heapPop(heap, --heapSize);
        state = priority & stateMask;
        priority -= state;
        work -= Work.Pop;
      } else if (this.#startSweep()) {
        heapSize = priority = 0;
        ceiling = this.#ceiling;
        floor = this.#floor;
        continue;
      } else {
        finished = true;
        break;
      }

      const label = labels[state];
      if (!(label & Link.Open)) continue; // It was queued twice, and the cheaper entry came first.
      labels[state] = label - Link.Open;
      expanded++;
      // With every link bit set, a cost is below a label only if its G is lower.
      const cost = label + (~label & Link.Mask);
      const cell = state >> headingBits;

      if (severalGoals ? goals.has(cell) : cell === goal) {
        ceiling = this.#reachGoal(state, cost);
        if (ceiling <= priority) tieCount = 0;
        continue;
      }

      const last = steps[label & directionMask];
      const record = jumpsOffset + cell * recordBytes;
      let directions: number;
      if (marks && marks[cell] & Mark.Disturbed) {
        directions = this.#closures.exitsOf(cell);
        work -= Work.Disturbed;
      } else if (cell === start || !prunes) {
        directions = cells[cell] >> CellBits.ExitsShift;
      } else if (jumps) {
        directions = jumps[record + last.onwardSlot] & last.forward;
      } else {
        directions = cells[cell] >> CellBits.ExitsShift;
        let opened = directions & last.sides;
        if (opened) opened &= ~cells[cell - last.stride] >> CellBits.ExitsShift;
        directions &= opened ? last.onward | (((opened * SPREAD) >> 1) & last.forward) : last.onward;
      }

      const toGoalX = goalX - (cell % width);
      const toGoalY = goalY - ((cell / width) | 0);
      // The one jump that heads for the goal must stop where it draws level with it.
      let homing: Step | undefined;
      if (jumping && !(label & Link.GoalHidden)) {
        const farY = toGoalY < 0 ? -toGoalY : toGoalY;
        level = toGoalX < 0 ? -toGoalX : toGoalX;
        if (!level || (farY < level && farY && !fourWay)) level = farY;
        homing = towards[(toGoalY < 0 ? 1 : toGoalY ? 7 : 4) + (toGoalX < 0 ? -1 : toGoalX ? 1 : 0)];
        if (jumps) directions |= homing.bit & last.forward;
      }

      while (directions) {
        // Straight on is tried last, so that among equals it is expanded first.
        const step = directions === last.bit ? last : steps[31 - clz32(directions & ~last.bit)];
        directions -= step.bit;
        let link = step.direction;
        let length = 1;
        if (jumping) {
          if (jumps) {
            length = jumps[record + (link >> fourWay)];
            if (step === homing) {
              if (level <= (length & Jump.StepsMask)) length = level;
              else if (length === Jump.DeadEnd + Jump.StepsMask) length = Jump.StepsMask;
            }
          } else if (step.sides) {
            length = scan(cells, marks, cell, step, step === homing && level < SCAN_MAX ? level : SCAN_MAX);
            work -= 1 + ((length & Jump.StepsMask) >> 3);
          }
          if (length >= Jump.DeadEnd) continue;
          link += length << Link.JumpShift;
        }

        const nextCell = cell + step.stride * length;
        let next = nextCell;
        let nextCost = cost + step.cost * (weighted ? cells[nextCell] & CellBits.WeightMask : length) * Link.Unit;
        if (turnCost) {
          const heading = (state << (3 - headingBits)) & 7;
          const nextHeading = step.heading < 0 ? heading : step.heading;
          const turn = (nextHeading - heading) & 7;
          nextCost += turnCost * (turn > 4 ? 8 - turn : turn) * Link.Unit;
          next = (nextCell * 8 + nextHeading) >> (3 - headingBits);
          link += heading << Link.HeadingShift;
        }
        if (nextCost >= labels[next]) continue;
        work--;

        let estimate: number;
        if (estimator) {
          estimate = estimator.estimateFrom(nextCell);
        } else {
          let farX = toGoalX - step.x * length;
          let farY = toGoalY - step.y * length;
          if (farX < 0) farX = -farX;
          if (farY < 0) farY = -farY;
          estimate = farX > farY ? 10 * farX + shortAxisCost * farY : 10 * farY + shortAxisCost * farX;
        }
        if (landmarkCosts) {
          let first = landmarkCosts[firstOffset + nextCell];
          let second = landmarkCosts[secondOffset + nextCell];
          first = first > firstHigh ? first - firstHigh : firstLow - first;
          second = second > secondHigh ? second - secondHigh : secondLow - second;
          if (first > estimate || second > estimate) {
            estimate = first > second ? first : second;
            link += Link.GoalHidden;
          }
        }

        labels[next] = nextCost - (Link.Mask - Link.Open) + link;
        const nextPriority = (nextCost + estimate * Link.Unit - floor) * keyScale;
        if (nextPriority <= priority && tieCount < TIES_MAX) ties[tieCount++] = next;
        else if (nextPriority < ceiling && heapSize < heapCapacity) heapPush(heap, heapSize++, nextPriority + next);
        else this.#drop(nextCost + estimate * Link.Unit);
      }
    }

    this.#tieCount = tieCount;
    this.#heapSize = heapSize;
    this.#priority = priority;
    this.expanded = expanded;
    return finished ? (work > 0 ? work : 0) : -1;
  }

  /** Every state reached so far. It is read from the labels, so a search pays nothing for being watched. */
  visits(): Visit[] {
    const visits: Visit[] = [];
    for (let state = 0; state < this.#stateCount; state++) {
      const label = this.labels[state] - this.#base;
      if (label >= this.#labelSpan) continue;
      const cell = state >> this.headingBits;
      const length = this.jumping ? (label & Link.MoveMask) >> Link.JumpShift : 1;
      const parent = cell === this.start ? NO_CELL : cell - this.steps[label & (this.jumping ? 7 : 31)].stride * length;
      visits.push({ cell, open: (label & Link.Open) !== 0, cost: Math.floor(label / Link.Unit), parent });
    }
    return visits;
  }

  #seed(heading: number, cost: number): void {
    const state = ((this.start << 3) + heading) >> (3 - this.headingBits);
    this.labels[state] = this.#base + cost * Link.Unit + Link.Open + heading;
    this.#ties[this.#tieCount++] = state;
  }

  #turnCost(fromHeading: number, toHeading: number): number {
    if (fromHeading === NO_DIRECTION || toHeading === NO_DIRECTION) return 0;
    return this.grid.turnCost * Math.abs(turnBetween(fromHeading, toHeading));
  }

  /** The last turn may make a later arrival cheaper, so this only lowers the ceiling, which it returns. */
  #reachGoal(state: number, labelCost: number): number {
    const heading = (state << (3 - this.headingBits)) & 7;
    const cost = (labelCost - Link.Mask - this.#base) / Link.Unit + this.#turnCost(heading, this.#finalHeading);
    if (this.goal === NO_CELL || cost < this.cost) {
      this.goal = state >> this.headingBits;
      this.goalState = state;
      this.cost = this.#wide ? cost : cost | 0;
      this.#lowerCeiling();
    }
    return this.#ceiling;
  }

  #drop(total: number): void {
    if (total < this.#lowestDropped) this.#lowestDropped = total;
  }

  #lowerCeiling(): void {
    if (this.goal === NO_CELL) return;
    this.#ceiling = Math.min(this.#ceiling, (this.#goalLabel() - this.#floor) * (this.#stateSpan >> Link.Bits));
  }

  #goalLabel(): number {
    return this.#base + this.cost * Link.Unit + Link.Mask;
  }

  #restartQueue(floor: number): void {
    this.#heapSize = this.#tieCount = this.#priority = 0;
    this.#floor = floor;
    this.#ceiling = (this.#wide ? Number.MAX_SAFE_INTEGER : 0x7fffffff) - this.#stateSpan;
    this.#lowestDropped = this.#base + this.#labelSpan;
    this.#lowerCeiling();
  }

  /**
   * A state that found the heap full, or whose F did not fit a key, stays open in its label. If one of them could
   * still matter, a sweep over the labels expands them all. That is out of order, but a state that is reached more
   * cheaply is opened again, so the result stays optimal.
   */
  #startSweep(): boolean {
    const bound = this.goal === NO_CELL ? this.#base + this.#labelSpan : this.#goalLabel();
    if (this.#lowestDropped >= bound) return false;
    this.#restartQueue(this.#lowestDropped);
    this.#unswept = this.#stateCount;
    return true;
  }

  #sweep(): number {
    const end = this.#base + this.#labelSpan;
    for (let count = 0; count < SWEPT_PER_WORK && this.#unswept > 0; count++) {
      const label = this.labels[--this.#unswept];
      if (label < end && label & Link.Open) return this.#unswept;
    }
    return NO_STATE;
  }
}
