/** What a status says about the room that a vehicle takes up. */
import { directionOf, HEADING_NAMES, NO_DIRECTION, OPPOSITE } from "../../src/map/directions.js";
import { hasTape } from "../../src/map/grid.js";
import type { VehicleStatus } from "../client/client.js";
import { cellOf } from "../maps/places.js";
import { type Roads, STRAY_MM } from "./roads.js";

/** The firmware counts a cell as left a little beyond the stray. */
export const ON_CELL_MM = STRAY_MM + 10;

export interface Footing {
  /** The cell that it is on or heading for. */
  readonly cell: number;
  readonly heading: number;
  /** The other end of its lane, unless it is on the cell. */
  readonly behind?: number;
  /** Starts with `cell`, and has nothing else if the vehicle is confirmed to be on it. */
  readonly spaces: readonly number[];
}

/** Undefined while the vehicle does not know where it is. */
export function footingOf(roads: Roads, status: VehicleStatus): Footing | undefined {
  const { x, y, z, nextX, nextY, alongMm, lateralMm } = status;
  if (nextX < 0 || x < 0) return undefined;
  const cell = cellOf(roads.map, [nextX, nextY, z]);
  const heading = HEADING_NAMES.indexOf(status.heading);
  const back =
    Math.hypot(alongMm, lateralMm) > ON_CELL_MM
      ? (heading + Math.round(Math.atan2(lateralMm, alongMm) / (Math.PI / 4))) & 7
      : directionOf(x - nextX, y - nextY, 0);
  const confirmed = cellOf(roads.map, [x, y, z]);
  if (back === NO_DIRECTION || !hasTape(roads.grid, cell, back)) {
    return { cell, heading, spaces: [...new Set([cell, confirmed])] };
  }
  const behind = cell + roads.strides[back];
  return {
    cell,
    heading,
    behind,
    spaces: [...new Set([cell, behind, confirmed, ...roads.crossedBy(behind, OPPOSITE[back])])],
  };
}
