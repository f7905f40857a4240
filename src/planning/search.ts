import { Direction, DIRECTION_COUNT, HEADING_COUNT, NO_DIRECTION, turnBetween } from "../map/directions.js";
import { CellBits, cellCountOf, type Grid, NO_CELL } from "../map/grid.js";
import { type Capacity, routeCostBound } from "./capacity.js";
import { type Closures, Mark } from "./closures.js";
import type { Estimator, Goals } from "./goals.js";
import { heapPop, heapPush } from "./heap.js";
import { Labels, Link, NO_STATE } from "./labels.js";
import { Landmarks } from "./landmarks.js";
import { OpenSet } from "./open-set.js";
import { axisBitsOf, IndexHeader, Jump, type RouteIndex } from "./route-index.js";
import { scan, SCAN_MAX } from "./scan.js";
import { emptyGrid, isUniform, makeSteps, SPREAD, type Step } from "./steps.js";
import { Work } from "./work.js";

/** Aiming the landmarks is not sliced, and they say little about goals that lie all over the map. */
const LANDMARK_GOALS_MAX = 16;

/** A* in slices. A state is a cell or, with turn costs, a cell and a heading. */
export class Search {
  readonly labels: Labels;
  readonly open: OpenSet;
  readonly steps: Step[];
  grid = emptyGrid();
  /** A state is a cell's number followed by this many bits of heading. */
  headingBits = 0;
  /** On a uniform grid a successor may be many steps away, in a straight line. */
  jumping = false;
  /** The index, if it has jumps. They hold while nothing is closed. */
  jumps: Uint8Array | undefined;
  recordBytes = 0;
  start = NO_CELL;
  expanded = 0;
  /** The cheapest arrival at a goal so far. It is final when `run` says so. */
  goalState = NO_STATE;
  cost = 0;

  readonly #goals: Goals;
  readonly #closures: Closures;
  /** The step that leads towards the goal, by the signs of its offset. */
  readonly #towards: Step[];
  #textbook = false;
  #estimator: Estimator | undefined;
  #uniform = false;
  #words: Uint16Array | undefined;
  /** The index again, if this search uses its landmarks. */
  #landmarkCosts: Uint16Array | undefined;
  readonly #landmarks = new Landmarks();
  /** Where the index has the cells' regions, and the first cell's signposts: all, and the one to the goal's region. */
  #regionsAt = 0;
  #signpostsAt = 0;
  #signpostAt = 0;
  #axisBits = 0;
  #finalHeading = NO_DIRECTION;
  /** The F from which a state cannot lead to a cheaper arrival. */
  #bound = 0;

  constructor(capacity: Capacity, goals: Goals, closures: Closures) {
    this.labels = new Labels(capacity);
    this.open = new OpenSet(capacity);
    this.steps = makeSteps(capacity.wide ? DIRECTION_COUNT : Direction.Down + 1);
    this.#towards = this.steps.slice(0, 9);
    this.#goals = goals;
    this.#closures = closures;
  }

  load(grid: Grid): void {
    const { labels, steps } = this;
    const cellCount = cellCountOf(grid);
    this.grid = grid;
    this.headingBits = grid.turnCost === 0 ? 0 : cellCount * HEADING_COUNT <= labels.values.length ? 3 : 2;
    labels.load(cellCount << this.headingBits, routeCostBound(grid));
    this.open.load(labels.stateCount);
    this.#uniform = isUniform(grid);
    this.useIndex(undefined);
    this.#axisBits = axisBitsOf(grid);
    for (let direction = 0; direction < steps.length; direction++) steps[direction].fit(grid);
    for (let heading = 0; heading < HEADING_COUNT; heading++) {
      const { x, y } = steps[heading];
      const direction = grid.moves === 4 && x !== 0 ? (x > 0 ? Direction.E : Direction.W) : heading;
      this.#towards[4 + x + 3 * y] = steps[direction];
    }
  }

  /** The index must fit the loaded grid. */
  useIndex(index: RouteIndex | undefined): void {
    this.#words = index?.words;
    this.jumps = this.#uniform ? index?.bytes : undefined;
    if (!index) return;
    const { grid, steps } = this;
    const cellCount = cellCountOf(grid);
    const recordsAt = 2 * this.#landmarks.load(index.words, cellCount << this.#axisBits);
    for (let heading = 0; heading < HEADING_COUNT; heading++) {
      steps[heading].jumpAt = recordsAt + ((heading * grid.moves) >> 3);
    }
    this.recordBytes = grid.moves + index.words[IndexHeader.Regions];
    this.#signpostsAt = recordsAt + grid.moves;
    this.#regionsAt = recordsAt + cellCount * this.recordBytes;
  }

  /** The labels must have been renewed. With an estimator, this is textbook A*: every exit is tried at once. */
  begin(start: number, heading: number, finalHeading: number, estimator?: Estimator): void {
    const open = this.open;
    const jumps = this.jumps;
    const goals = this.#goals;
    const oneFlatGoal = !estimator && goals.count === 1 && this.grid.depth === 1;
    this.start = start;
    this.expanded = 0;
    this.goalState = NO_STATE;
    this.#finalHeading = finalHeading;
    this.#textbook = estimator !== undefined;
    this.#estimator = oneFlatGoal ? undefined : (estimator ?? goals);
    // A jump would pass by any goal but the one it aims at.
    this.jumping = oneFlatGoal && this.#uniform;
    open.reset(this.labels.base + Link.Mask, (this.#bound = this.labels.end));
    const words = (this.#landmarkCosts = estimator || goals.count > LANDMARK_GOALS_MAX ? undefined : this.#words);
    // No route costs less, so a successor with this F is followed at once.
    if (words) open.priority = this.#landmarks.choose(words, this.#axisBits, start, goals) * open.stateSpan;
    if (jumps) {
      const goal = goals.first;
      this.#signpostAt = this.#signpostsAt + ((jumps[this.#regionsAt + (goal >> 1)] >> ((goal & 1) << 2)) & 15);
    }

    // A start that has no heading, or none that a state can hold, begins with a turn to each.
    const spacing = HEADING_COUNT >> this.headingBits;
    if (spacing === HEADING_COUNT || (heading !== NO_DIRECTION && heading % spacing === 0)) this.#seed(heading & 7, 0);
    else for (let to = 0; to < HEADING_COUNT; to += spacing) this.#seed(to, this.#turnCost(heading, to));
  }

  /**
   * Expands states. Returns the work left once the result is final, or -1 if there is more to do.
   *
   * A turn of the loop takes a state, picks its directions, and for each finds the successor, its cost and its
   * estimate. It is one long function because on XS a call costs as much as six additions, and a field as two.
   */
  run(work: number): number {
    const { open, steps, headingBits, jumping, start } = this;
    const { cells, width, moves, weighted, turnCost } = this.grid;
    const { entries, capacity, stateSpan } = open;
    const labels = this.labels.values;
    const goals = this.#goals;
    const goal = goals.first;
    const goalX = goals.left;
    const goalY = goals.top;
    const severalGoals = goals.count > 1;
    const marks = this.#closures.count ? this.#closures.marks : undefined;
    const textbook = this.#textbook;
    const estimator = this.#estimator;
    const landmarkCosts = this.#landmarkCosts;
    const { beyond, beyondAtGoal, behind, behindAtGoal, aside, asideAtGoal } = this.#landmarks;
    const jumps = jumping && !marks ? this.jumps : undefined;
    const recordBytes = this.recordBytes;
    const signpostAt = this.#signpostAt;
    const axisBits = this.#axisBits;
    const towards = this.#towards;
    const fourWay = moves < 8 ? 1 : 0;
    const shortAxisCost = fourWay ? 10 : 4;
    const directionMask = jumping ? Link.JumpDirectionMask : Link.DirectionMask;
    const keyScale = stateSpan >> Link.Bits;
    const clz32 = Math.clz32;
    let { heapSize, stackTop, priority, ceiling, floor } = open;
    let expanded = this.expanded;
    // The state in hand. While the search follows a successor, these carry over, and nothing is taken from the set.
    let following = false;
    let state = 0;
    let cell = 0;
    let label = 0;
    let cost = 0;
    let last = steps[0];
    let toGoalX = 0;
    let toGoalY = 0;
    let directions = 0;
    let homing: Step | undefined,
      level = 0,
      opened: number,
      preferredBit: number;
    // The successor. XS would make variables afresh on each entry to the block that declared them.
    let step: Step,
      length: number,
      link: number,
      next: number,
      nextCell: number,
      nextCost: number,
      nextPriority: number;
    let nextToGoalX: number, nextToGoalY: number, farX: number, farY: number;
    let estimate: number, place: number, best: number, other: number;

    while (work > 0) {
      if (following) {
        following = false;
      } else {
        work -= Work.Take;
        if (stackTop < capacity) {
          const entry = entries[stackTop++];
          state = entry & (stateSpan - 1);
          directions = (entry / stateSpan) | 0;
        } else if (open.unswept) {
          state = open.sweep(this.labels);
          if (state === NO_STATE) continue;
        } else if (heapSize && priority < ceiling) {
          priority = heapPop(entries, --heapSize);
          state = priority & (stateSpan - 1);
          priority -= state;
          work -= Work.HeapLevel * (32 - clz32(heapSize));
        } else if (open.startSweep(this.labels, this.#bound)) {
          ({ heapSize, priority, ceiling, floor } = open);
          continue;
        } else {
          this.expanded = expanded;
          return work > 0 ? work : 0;
        }
        label = labels[state];
        if (!directions) {
          if (!(label & Link.Open)) continue; // It was queued twice, and the cheaper entry came first.
          labels[state] = label - Link.Open;
        }
        // With every link bit set, a cost is below a label only if its G is lower.
        cost = label + (~label & Link.Mask);
        last = steps[label & directionMask];
        cell = state >> headingBits;
        toGoalX = goalX - (cell % width);
        toGoalY = goalY - ((cell / width) | 0);
      }

      // Pick the directions, unless some are left from an earlier turn.
      if (!directions) {
        expanded++;
        if (severalGoals ? goals.has(cell) : cell === goal) {
          ceiling = this.#arrive(state, cost);
          // What waits on the stack is no cheaper, unless a dropped state has put the search out of order.
          if (ceiling <= priority && cost <= open.lowestDropped) stackTop = capacity;
          continue;
        }

        if (marks && marks[cell] & Mark.Disturbed) {
          directions = this.#closures.exitsOf(cell);
          work -= Work.Disturbed;
        } else {
          directions = jumps ? jumps[signpostAt + cell * recordBytes] : cells[cell] >> CellBits.ExitsShift;
          if (cell !== start && !textbook) {
            opened = directions & last.flanks && last.sides & (~cells[cell - last.stride] >> CellBits.ExitsShift);
            directions &= opened ? last.onward | (((opened * SPREAD) >> 1) & last.forward) : last.onward;
          }
        }

        // From one signpost that leaves no choice to the next, there is nothing to estimate or to queue. No goal is
        // passed on the way, or the second would point back. With a heap to choose from, it is better to estimate.
        while (jumps && !heapSize && !(directions & (directions - 1)) && directions && work > 0) {
          work -= Work.Signpost;
          step = steps[31 - clz32(directions)];
          length = jumps[step.jumpAt + cell * recordBytes];
          if (length >= Jump.DeadEnd) break;
          next = cell + step.stride * length;
          other = jumps[signpostAt + next * recordBytes];
          if (other & (other - 1) || !(other & step.forward)) break;
          nextCost = cost + step.labelCost * length;
          if (nextCost >= labels[next]) break;
          labels[next] = label = nextCost - Link.Mask + (length << Link.JumpShift) + step.direction;
          state = cell = next;
          cost = nextCost;
          toGoalX -= step.x * length;
          toGoalY -= step.y * length;
          directions = other;
        }
      }

      // The one jump that heads for the goal must stop where it draws level with it.
      homing = undefined;
      if (jumping && !(label & Link.GoalHidden)) {
        farY = toGoalY < 0 ? -toGoalY : toGoalY;
        level = toGoalX < 0 ? -toGoalX : toGoalX;
        if (!level || (farY < level && farY && !fourWay)) level = farY;
        homing = towards[(toGoalY < 0 ? 1 : toGoalY ? 7 : 4) + (toGoalX < 0 ? -1 : toGoalX ? 1 : 0)];
        last = homing; // It is also the one to try first.
      }

      // Textbook A* stacks its ties, and a fixed order then keeps it from zigzagging.
      preferredBit = textbook ? 0 : last.bit;
      while (directions) {
        step = directions & preferredBit ? last : steps[31 - clz32(directions)];
        directions -= step.bit;
        work -= Work.Try;
        link = step.direction;
        length = 1;
        if (jumping) {
          if (jumps) {
            length = jumps[step.jumpAt + cell * recordBytes];
            if (step === homing) {
              if (level <= (length & Jump.StepsMask)) length = level;
              // A line too long to record may still reach the goal.
              else if (length === Jump.DeadEnd + Jump.StepsMask) length = Jump.StepsMask;
            }
          } else if (step.sides) {
            length = scan(cells, marks, cell, step, step === homing && level < SCAN_MAX ? level : SCAN_MAX);
            work -= Work.Scan + Work.ScannedCell * (length & Jump.StepsMask);
          }
          if (length >= Jump.DeadEnd) continue;
          link += length << Link.JumpShift;
        }

        nextCell = cell + step.stride * length;
        next = nextCell;
        nextCost = cost + step.labelCost * (weighted ? cells[nextCell] & CellBits.WeightMask : length);
        if (turnCost) {
          const heading = (state << (3 - headingBits)) & 7;
          const nextHeading = step.heading < 0 ? heading : step.heading;
          const turn = (nextHeading - heading) & 7;
          nextCost += turnCost * (turn > 4 ? 8 - turn : turn) * Link.Unit;
          next = (nextCell * 8 + nextHeading) >> (3 - headingBits);
          link += heading << Link.HeadingShift;
          work -= Work.Turn;
        }
        if (nextCost >= labels[next]) continue;
        work -= Work.Successor;

        nextToGoalX = toGoalX - step.x * length;
        nextToGoalY = toGoalY - step.y * length;
        if (estimator) {
          estimate = estimator.estimateFrom(nextCell);
          work -= Work.Estimator;
        } else {
          farX = nextToGoalX < 0 ? -nextToGoalX : nextToGoalX;
          farY = nextToGoalY < 0 ? -nextToGoalY : nextToGoalY;
          estimate = farX > farY ? 10 * farX + shortAxisCost * farY : 10 * farY + shortAxisCost * farX;
          // A goal off this line takes at least one more turn.
          if (turnCost && nextToGoalX * step.y !== nextToGoalY * step.x) estimate += turnCost << fourWay;
        }
        if (landmarkCosts) {
          place = axisBits ? (nextCell << axisBits) + ((link & 3) >> fourWay) : nextCell;
          best = landmarkCosts[beyond + place] - beyondAtGoal;
          other = behindAtGoal - landmarkCosts[behind + place];
          if (other > best) best = other;
          if ((other = asideAtGoal - landmarkCosts[aside + place]) > best) best = other;
          if (best > estimate) {
            estimate = best;
            link += Link.GoalHidden;
          }
        }

        nextPriority = (nextCost + estimate * Link.Unit - floor) * keyScale;
        if (nextPriority <= priority && !textbook && (!directions || stackTop - heapSize > 1)) {
          // Nothing can be more promising, so the other directions wait. Most are never tried.
          if (directions) entries[--stackTop] = directions * stateSpan + state;
          labels[next] = label = nextCost - Link.Mask + link;
          state = next;
          cost = nextCost;
          last = step;
          cell = nextCell;
          toGoalX = nextToGoalX;
          toGoalY = nextToGoalY;
          directions = 0;
          following = true;
          break;
        }
        labels[next] = nextCost - Link.Mask + Link.Open + link;
        work -= Work.Push;
        if (nextPriority >= ceiling || stackTop - heapSize < 2) open.drop(nextCost + estimate * Link.Unit);
        else if (nextPriority > priority) heapPush(entries, heapSize++, nextPriority + next);
        else entries[--stackTop] = next;
        if (work <= 0 && !textbook) break;
      }
    }

    // There is always room to put back the state in hand.
    if (following) labels[state] = label + Link.Open;
    if (following || directions) entries[--stackTop] = directions * stateSpan + state;
    open.heapSize = heapSize;
    open.stackTop = stackTop;
    open.priority = priority;
    this.expanded = expanded;
    return -1;
  }

  #seed(heading: number, cost: number): void {
    const { labels, open } = this;
    const state = (this.start * 8 + heading) >> (3 - this.headingBits);
    labels.values[state] = labels.base + cost * Link.Unit + Link.Open + heading;
    open.entries[--open.stackTop] = state;
  }

  #turnCost(fromHeading: number, toHeading: number): number {
    if (fromHeading === NO_DIRECTION || toHeading === NO_DIRECTION) return 0;
    return this.grid.turnCost * Math.abs(turnBetween(fromHeading, toHeading));
  }

  /** The last turn may make a later arrival cheaper, so this only lowers the ceiling, which it returns. */
  #arrive(state: number, cost: number): number {
    const { headingBits, open } = this;
    if (headingBits) cost += this.#turnCost((state << (3 - headingBits)) & 7, this.#finalHeading) * Link.Unit;
    if (cost < this.#bound) {
      this.goalState = state;
      this.cost = Math.floor((cost - this.labels.base) / Link.Unit);
      open.lowerCeiling((this.#bound = cost));
    }
    return open.ceiling;
  }
}
