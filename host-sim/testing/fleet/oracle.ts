/** Judges whether a job had a way. It shares nothing with the fleet's planner. */
import { HEADING_COUNT, STEP_X, STEP_Y } from "../../../src/map/directions.js";
import { type Grid, hasExit, strideOf } from "../../../src/map/grid.js";
import { lanesByNode } from "../../maps/track/lanes.js";
import { distanceMm, posesAlong } from "../../maps/track/shape.js";
import type { Spot, Track } from "../../maps/track/track.js";
import { Random } from "../../sim/random.js";

const POSITIONS_MAX = 20_000;
const SAMPLE_MM = 10;

export interface OracleStep {
  readonly to: number;
  /** The places on which another vehicle would be in its way. */
  readonly needs: readonly number[];
}

/** The steps that lead on from a place. */
export type StepsFrom = (place: number) => OracleStep[];

export function gridSteps(grid: Grid, walls: ReadonlySet<number>): StepsFrom {
  return (cell) =>
    Array.from({ length: HEADING_COUNT }, (_, heading) => heading).flatMap((heading) => {
      const to = cell + strideOf(grid, heading);
      const crossesWall = walls.has(cell + STEP_X[heading]) && walls.has(cell + STEP_Y[heading] * grid.width);
      return hasExit(grid, cell, heading) && !walls.has(to) && !crossesWall ? { to, needs: [to] } : [];
    });
}

/** A vehicle may drive a lane if the whole of its tape lies `apartMm` from every other vehicle and every wall. */
export function trackSteps(track: Track, apartMm: number, walls: readonly Spot[]): StepsFrom {
  return (node) =>
    lanesByNode(track)[node].flatMap(({ to, passage, shape }) => {
      const line = posesAlong(shape, SAMPLE_MM);
      const isNear = (spot: Spot): boolean => line.some((pose) => distanceMm(pose, spot) < apartMm);
      if (!passage || walls.some(isNear)) return [];
      return { to, needs: track.nodes.flatMap((spot, other) => (other !== node && isNear(spot) ? other : [])) };
    });
}

/**
 * Whether any sequence of single steps brings the vehicle on `start` to `goal`, found by trying them all. Undefined
 * where there are too many positions to try.
 */
export function hasWay(
  stepsFrom: StepsFrom,
  start: number,
  goal: number,
  others: readonly number[],
): boolean | undefined {
  const steps = stepsReachedFrom(start, stepsFrom);
  if (!steps.has(goal)) return false;

  // Leaving vehicles out only makes it easier, so a few that are enough to shut the way settle it cheaply.
  const present = others.filter((cell) => steps.has(cell));
  const onward = (cell: number): number[] => steps.get(cell)?.map(({ to }) => to) ?? [];
  const eitherWay = (cell: number): number[] =>
    [...steps.keys()].flatMap((other) => (onward(other).includes(cell) || onward(cell).includes(other) ? other : []));
  const nearestTo = (end: number, neighboursOf: typeof onward): number[] => {
    const reached = new Set([end]);
    for (const cell of reached) for (const next of neighboursOf(cell)) reached.add(next);
    return [...reached].filter((cell) => present.includes(cell));
  };
  const [beyondGoal, aroundGoal] = [nearestTo(goal, onward), nearestTo(goal, eitherWay)];
  // On one-way lanes, a queue beyond the goal can leave those just before it nowhere to go.
  const orders = [beyondGoal, nearestTo(start, onward), aroundGoal, [...new Set([...beyondGoal, ...aroundGoal])]];
  for (const nearest of new Map(orders.map((order) => [`${order}`, order])).values()) {
    for (let count = 1; count <= nearest.length && count < present.length; count++) {
      const verdict = tryAll(steps, start, goal, nearest.slice(0, count));
      if (verdict === false) return false;
      if (verdict === undefined) break;
    }
  }
  return tryAll(steps, start, goal, present);
}

/** Whether `hasWay` is true. It is quicker on a crowded floor, because it makes no attempt to prove that there is none. */
export function findsWay(stepsFrom: StepsFrom, start: number, goal: number, others: readonly number[]): boolean {
  const steps = stepsReachedFrom(start, stepsFrom);
  return steps.has(goal) && tryAll(steps, start, goal, others) === true;
}

function stepsReachedFrom(start: number, stepsFrom: StepsFrom): Map<number, OracleStep[]> {
  const steps = new Map([[start, stepsFrom(start)]]);
  for (const nexts of steps.values()) for (const { to } of nexts) if (!steps.has(to)) steps.set(to, stepsFrom(to));
  return steps;
}

function tryAll(
  steps: Map<number, OracleStep[]>,
  start: number,
  goal: number,
  others: readonly number[],
): boolean | undefined {
  // A position is known by a sum of random numbers, one for each vehicle's place, so a move changes two terms (Zobrist).
  const random = new Random(1);
  const draw = (): number => Math.floor(random.next() * 2 ** 23) * 2 ** 23 + Math.floor(random.next() * 2 ** 23);
  const numbers = new Map([...steps.keys()].map((place, index) => [place, index]));
  const numbered = (places: readonly number[]): number[] => places.flatMap((place) => numbers.get(place) ?? []);
  const moves = [...steps.values()].map((out) =>
    out.map(({ to, needs }) => ({ to: numbered([to])[0], needs: numbered(needs) })),
  );
  const [ownTerms, otherTerms] = [moves.map(draw), moves.map(draw)];
  const taken = new Uint8Array(moves.length);
  const isTaken = (place: number): boolean => taken[place] === 1;
  const [end] = numbered([goal]);

  const positions = [{ places: numbered([start, ...others]), sum: 0 }];
  const seen = new Set([0]);
  for (const { places, sum } of positions) {
    if (places[0] === end) return true;
    if (positions.length > POSITIONS_MAX) return undefined;
    for (const place of places) taken[place] = 1;
    for (let index = 0; index < places.length; index++) {
      const terms = index === 0 ? ownTerms : otherTerms;
      for (const { to, needs } of moves[places[index]]) {
        if (needs.some(isTaken)) continue;
        const next = sum - terms[places[index]] + terms[to];
        if (seen.has(next)) continue;
        seen.add(next);
        positions.push({ places: places.with(index, to), sum: next });
      }
    }
    for (const place of places) taken[place] = 0;
  }
  return false;
}
