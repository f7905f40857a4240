import { HEADING_COUNT, OPPOSITE, STEP_COST, STEP_X, STEP_Y, turnBetween } from "../../src/map/directions.js";
import { CellBits, cellCountOf, type Grid, hasExit, hasTape, strideOf, weightOf } from "../../src/map/grid.js";
import { InputError } from "../common/errors.js";
import { type FloorMap, isVolume } from "../maps/floor-map.js";
import { gridOf } from "../maps/grid-of.js";
import { flood, UNREACHABLE } from "../maps/planning/cost-field.js";
import { Walker } from "../maps/reach.js";
import type { Position } from "../vehicle/position.js";
import { EIGHTH_TURN_MS, type Estimate, type Network, STRAY_MM, TURN_STOP_MS, type WayOut } from "./network.js";
import type { FleetSettings } from "./settings.js";

const PLANE_BITS = (1 << (CellBits.ExitsShift + HEADING_COUNT)) - 1;
const NONE: readonly number[] = [];

/** Every cell is a node. The spaces beyond them are the corners where diagonals cross. */
export class GridNetwork implements Network {
  readonly nodeCount: number;
  readonly cellCount: number;
  readonly spaceCount: number;
  readonly shortestStepMm: number;
  readonly hasOneWayLanes: boolean;

  /** Without lifts, which a vehicle cannot work. */
  readonly #grid: Grid;
  readonly #strides: readonly number[];
  readonly #msPerCost: number;
  /** A vehicle on a diagonal would graze one that turns on a cell beside it. */
  readonly #wideDiagonals: boolean;

  constructor(map: FloorMap, { turningCircleMm, speedMmPerS }: FleetSettings) {
    if (isVolume(map)) throw new InputError("a fleet drives on floors, and this map is a volume; give --moves 4 or 8");
    const roomMm = turningCircleMm + 2 * STRAY_MM;
    if (map.cellMm < roomMm) {
      const need = `vehicles with a turning circle of ${turningCircleMm} mm need cells of ${roomMm} mm`;
      throw new InputError(`the map's cells are ${map.cellMm} mm, and ${need} to turn side by side; use larger cells`);
    }
    const grid = gridOf(map);
    this.nodeCount = this.cellCount = cellCountOf(grid);
    this.spaceCount = 2 * this.cellCount;
    this.shortestStepMm = map.cellMm;
    this.hasOneWayLanes = grid.laned;
    this.#grid = { ...grid, cells: grid.cells.map((cell) => cell & PLANE_BITS) };
    this.#strides = Array.from({ length: HEADING_COUNT }, (_, heading) => strideOf(grid, heading));
    this.#msPerCost = Math.ceil((100 * map.cellMm) / speedMmPerS);
    this.#wideDiagonals = map.cellMm * Math.SQRT1_2 < roomMm;
  }

  leads(cell: number, heading: number): boolean {
    return hasExit(this.#grid, cell, heading);
  }

  hasTape(cell: number, heading: number): boolean {
    return hasTape(this.#grid, cell, heading);
  }

  laneEnd(cell: number, heading: number): number {
    return cell + this.#strides[heading];
  }

  headingBack(_cell: number, heading: number): number {
    return OPPOSITE[heading];
  }

  crossedByLane(cell: number, heading: number): readonly number[] {
    if ((heading & 1) === 0) return NONE;
    const [across, down] = [STEP_X[heading], STEP_Y[heading] * this.#grid.width];
    const corner = this.cellCount + cell + Math.min(across, 0) + Math.min(down, 0);
    return this.#wideDiagonals ? [corner, cell + across, cell + down] : [corner];
  }

  laneMs(_cell: number, heading: number): number {
    return STEP_COST[heading] * this.#msPerCost;
  }

  readonly stepEnd = this.laneEnd;
  readonly crossedByStep = this.crossedByLane;
  readonly stepMs = this.laneMs;

  weightMs(cell: number, heading: number, eighthsTurned: number): number {
    const weight = weightOf(this.#grid, cell + this.#strides[heading]);
    return ((weight - 1) * STEP_COST[heading] + eighthsTurned * this.#grid.turnCost) * this.#msPerCost;
  }

  facingAfter(_cell: number, heading: number): number {
    return heading;
  }

  eighthsToTurn(_cell: number, facing: number, heading: number): number {
    return Math.abs(turnBetween(facing, heading));
  }

  headingFaced(_node: number, facing: number): number {
    return facing;
  }

  holdingPoint(): undefined {
    return undefined;
  }

  spacesAt({ node, confirmed, lane }: Position): number[] {
    const crossed = lane ? this.crossedByLane(lane.from, lane.heading) : NONE;
    // One that has overrun an unconfirmed node counts as in the lane before it again, once it has driven back to it.
    const approach = this.#strides.findIndex(
      (stride, way) => confirmed + stride === node && this.hasTape(confirmed, way),
    );
    const approached = approach < 0 ? NONE : this.crossedByLane(confirmed, approach);
    return [...new Set([node, lane?.from ?? node, confirmed, ...crossed, ...approached])];
  }

  waysOut(position: Position): WayOut[] {
    const { node, lane } = position;
    const spaces = this.spacesAt(position);
    return (lane ? [node, lane.from] : [node]).map((end) => ({ node: end, spaces }));
  }

  regions(walls: ReadonlySet<number>): Int32Array {
    // A cell without exits is on no way between two others.
    const cells = this.#grid.cells.slice();
    for (const wall of walls) cells[wall] &= CellBits.WeightMask;
    return new Walker({ ...this.#grid, cells }).components().labels;
  }

  estimateTo(goal: number): Estimate {
    const msPerCost = this.#msPerCost;
    const axisBits = this.#grid.moves === 4 ? 1 : 2;
    const turnCost = this.#grid.turnCost + Math.floor((TURN_STOP_MS / 2 + EIGHTH_TURN_MS) / msPerCost);
    const costs = flood({ ...this.#grid, turnCost }, goal, true, axisBits);
    return (cell, facing) => {
      const cost = costs[(cell << axisBits) + ((facing & 3) >> (2 - axisBits))];
      return cost === UNREACHABLE ? Infinity : cost * msPerCost;
    };
  }
}
