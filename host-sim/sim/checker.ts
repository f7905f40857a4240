import { TICK_MS } from "../../src/base/limits.js";
import { directionOf, NO_DIRECTION } from "../../src/map/directions.js";
import { cellAt, columnOf, hasExit, hasTape, NO_CELL, rowOf } from "../../src/map/grid.js";
import { clearanceBetween, RAD_PER_DEG, type Pose } from "./floor/frame.js";
import type { Body } from "./physics/body.js";
import type { Surroundings } from "./physics/surroundings.js";
import { lengthOf } from "./series.js";

export const HAZARDS = ["off-tape", "wall", "obstacle", "collision", "reverse", "wrong-way", "motion"] as const;
export type Hazard = (typeof HAZARDS)[number];

export interface Violation extends Pose {
  readonly hazard: Hazard;
  readonly atMs: number;
}

const OFF_TAPE_MM = 40;
/** A turn on the spot with unequal wheels drifts back by a few millimetres, which is not reversing. */
const REVERSE_MM = 20;
const MOTION_MM = 1;
const VIOLATIONS_KEPT = 16;

/**
 * Judges a vehicle by its true pose alone, on every step in which it moves. It knows nothing of the firmware.
 * A hazard that lasts counts once.
 */
export class Checker {
  /** The first few. */
  readonly violations: Violation[] = [];
  count = 0;
  /** The furthest that the axle has been from the tape's centre line while moving. */
  worstOffTapeMm = 0;

  readonly #ongoing = HAZARDS.map(() => false);
  readonly #allowed = new Set<Hazard>(["motion"]);
  #reversedMm = 0;
  #movedMm = 0;
  #lastCell = NO_CELL;
  readonly #world: Surroundings;
  readonly #body: Body;

  constructor(world: Surroundings, body: Body) {
    this.#world = world;
    this.#body = body;
  }

  /** Only `motion` is allowed to begin with. A jog or a self-test needs more. */
  allow(hazard: Hazard): void {
    this.#allowed.add(hazard);
  }

  /** `forbid("motion")` says that the vehicle must stand from now on. */
  forbid(hazard: Hazard): void {
    this.#allowed.delete(hazard);
    this.#ongoing[HAZARDS.indexOf(hazard)] = false;
    if (hazard === "motion") this.#movedMm = 0;
    if (hazard === "reverse") this.#reversedMm = 0;
  }

  /** The vehicle has been put down here, so where it came from no longer counts. */
  restart(): void {
    this.#ongoing.fill(false);
    this.#reversedMm = 0;
    this.#lastCell = this.#cellUnderAxle();
  }

  step(): void {
    const body = this.#body;
    if (!body.moving) return;
    const { floor } = this.#world;
    const offTapeMm = floor.taped ? floor.distanceToTapeMm(body) : 0;
    this.worstOffTapeMm = Math.max(this.worstOffTapeMm, offTapeMm);
    const aheadMm = body.speedMmPerS * (TICK_MS / 1000);
    this.#reversedMm = Math.max(this.#reversedMm - aheadMm, 0);
    this.#movedMm += Math.abs(aheadMm) + Math.abs(body.turnDegPerS) * RAD_PER_DEG * (TICK_MS / 1000) * body.radiusMm;

    // In the order of HAZARDS.
    this.#judge(0, offTapeMm > OFF_TAPE_MM);
    this.#judge(1, floor.overlapsWall(body));
    this.#judge(2, this.#touchesObstacle());
    this.#judge(3, this.#touchesVehicle());
    this.#judge(4, this.#reversedMm > REVERSE_MM);
    this.#judge(5, this.#endedLaneWrongWay());
    this.#judge(6, this.#movedMm > MOTION_MM);
  }

  #judge(index: number, present: boolean): void {
    if (present === this.#ongoing[index]) return;
    this.#ongoing[index] = present;
    const hazard = HAZARDS[index];
    if (!present || this.#allowed.has(hazard)) return;
    if (++this.count <= VIOLATIONS_KEPT)
      this.violations.push({ hazard, atMs: this.#world.nowMs, ...this.#body.pose() });
  }

  #touchesObstacle(): boolean {
    const { obstacles } = this.#world;
    for (let index = 0; index < obstacles.length; index++) {
      if (clearanceBetween(obstacles[index], this.#body) < 0) return true;
    }
    return false;
  }

  #touchesVehicle(): boolean {
    const { bodies } = this.#world;
    for (let index = 0; index < bodies.length; index++) {
      const other = bodies[index];
      if (other !== this.#body && !other.lifted && clearanceBetween(other, this.#body) < 0) return true;
    }
    return false;
  }

  /** Turning back part of the way along a one-way lane is allowed; going from one end to the other is not. */
  #endedLaneWrongWay(): boolean {
    const from = this.#lastCell;
    const to = this.#cellUnderAxle();
    if (to === NO_CELL || to === from) return false;
    this.#lastCell = to;
    if (from === NO_CELL) return false;
    const { grid } = this.#world.floor;
    const direction = directionOf(columnOf(grid, to) - columnOf(grid, from), rowOf(grid, to) - rowOf(grid, from), 0);
    return direction !== NO_DIRECTION && hasTape(grid, from, direction) && !hasExit(grid, from, direction);
  }

  /** NO_CELL unless the axle is close to a centre. */
  #cellUnderAxle(): number {
    const { xMm, yMm, layer } = this.#body;
    const { grid, cellMm } = this.#world.floor;
    const column = Math.round(xMm / cellMm);
    const row = Math.round(yMm / cellMm);
    const close = lengthOf(xMm - column * cellMm, yMm - row * cellMm) <= OFF_TAPE_MM;
    return close ? cellAt(grid, column, row, layer) : NO_CELL;
  }
}
