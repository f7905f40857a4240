import { HEADING_COUNT, STEP_X, STEP_Y } from "../../src/map/directions.js";
import { cellAt, columnOf, layerOf, rowOf } from "../../src/map/grid.js";
import type { FloorMap } from "./floor-map.js";

export const ALL_HEADINGS = 0xff;

/** The next cell in a heading, or NO_CELL beyond the edge. */
export function neighbourOf(map: Pick<FloorMap, "width" | "height" | "depth">, cell: number, heading: number): number {
  return cellAt(map, columnOf(map, cell) + STEP_X[heading], rowOf(map, cell) + STEP_Y[heading], layerOf(map, cell));
}

/** The headings, as bits, in which a free cell has a free neighbour. */
export function openHeadings(map: FloorMap, cell: number): number {
  let open = 0;
  for (let heading = 0; heading < HEADING_COUNT && map.weights[cell]; heading++) {
    if (map.weights[neighbourOf(map, cell, heading)]) open |= 1 << heading;
  }
  return open;
}

/** Drops the lanes that lead into a wall or off the map, so that equal floors are equal maps. */
export function withoutDeadLanes(map: FloorMap): FloorMap {
  return map.lanes ? { ...map, lanes: map.lanes.map((lanes, cell) => lanes && lanes & openHeadings(map, cell)) } : map;
}
