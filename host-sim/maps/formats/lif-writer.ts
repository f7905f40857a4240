/** Writes the VDMA's Layout Interchange Format 1.0.0: a node for each free cell and an edge for each exit. */
import { Direction, HEADING_NAMES } from "../../../src/map/directions.js";
import { hasExit, strideOf } from "../../../src/map/grid.js";
import type { FloorMap } from "../floor-map.js";
import { gridOf } from "../grid-of.js";
import { cellOf, formatPoint, pointOf, roundMicro, worldAngleOf, worldOf } from "../places.js";

/** Opens a layout's description when the rest of it is JSON that describes the grid. The number is its version. */
export const FRAME_PREFIX = "xs-agv grid 1 ";
export const CHARGE_ACTION = "startCharging";
export const LIF_NODES_MAX = 65_536;

const VEHICLE_TYPE = "xs-agv";
const DIRECTIONS = Array.from({ length: Direction.Down + 1 }, (_, direction) => direction);

export function writeLif(map: FloorMap, project: string, exportedAt: Date): string {
  const { width, height, cellMm, origin, yaw, rules } = map;
  const grid = gridOf(map);
  const idOf = (cell: number): string => formatPoint(pointOf(map, cell));
  const tagByCell = new Map(map.tags.map(({ at, id }) => [cellOf(map, at), id]));
  const chargers = new Set(map.stations.filter(({ charger }) => charger).map(({ at }) => cellOf(map, at)));

  const nodeOf = (cell: number, mapId: string): object => {
    const [x, y] = worldOf(map, pointOf(map, cell));
    const details = [
      ...(map.weights[cell] > 1 ? [`weight ${map.weights[cell]}`] : []),
      ...(tagByCell.has(cell) ? [`tag ${tagByCell.get(cell)}`] : []),
    ];
    const charge = { actionType: CHARGE_ACTION, requirementType: "CONDITIONAL", blockingType: "HARD" };
    return {
      nodeId: idOf(cell),
      nodeDescription: details.join(", ") || undefined,
      mapId,
      nodePosition: { x, y },
      vehicleTypeNodeProperties: [{ vehicleTypeId: VEHICLE_TYPE, actions: chargers.has(cell) ? [charge] : undefined }],
    };
  };
  const edgesOf = (cell: number): object[] =>
    DIRECTIONS.filter((direction) => hasExit(grid, cell, direction)).map((direction) => {
      const [startNodeId, endNodeId] = [idOf(cell), idOf(cell + strideOf(grid, direction))];
      const properties = { vehicleTypeId: VEHICLE_TYPE, vehicleOrientation: 0, rotationAllowed: false };
      return { edgeId: `${startNodeId}-${endNodeId}`, startNodeId, endNodeId, vehicleTypeEdgeProperties: [properties] };
    });
  const stations = map.stations.map(({ name, at, facing }) => {
    const [x, y] = worldOf(map, at);
    const theta = facing && Math.trunc(worldAngleOf(map, HEADING_NAMES.indexOf(facing)) * 1e6) / 1e6;
    const stationPosition = { x, y, theta: theta && roundMicro(theta) };
    return { stationId: name, stationName: name, interactionNodeIds: [idOf(cellOf(map, at))], stationPosition };
  });

  const layouts = Array.from({ length: map.depth }, (_, z) => {
    const layoutId = `floor-${z}`;
    const cells = Array.from({ length: width * height }, (_, index) => z * width * height + index).filter(
      (cell) => map.weights[cell],
    );
    return {
      layoutId,
      layoutVersion: "1",
      layoutLevelId: `${z}`,
      layoutDescription: FRAME_PREFIX + JSON.stringify({ width, height, cellMm, origin, yaw, rules }),
      nodes: cells.map((cell) => nodeOf(cell, layoutId)),
      edges: cells.flatMap(edgesOf),
      stations: stations.filter((_, station) => (map.stations[station].at[2] ?? 0) === z),
    };
  });
  const metaInformation = {
    projectIdentification: project,
    creator: "xs-agv",
    exportTimestamp: exportedAt.toISOString(),
    lifVersion: "1.0.0",
  };
  return `${spread({ metaInformation, layouts }, 4, "")}\n`;
}

/** JSON that is indented only to some depth, so that each node and edge takes one line. */
function spread(value: unknown, depth: number, indent: string): string {
  if (depth === 0 || typeof value !== "object" || Object.keys(value ?? {}).length === 0) return JSON.stringify(value);
  const isArray = Array.isArray(value);
  const lines = Object.entries(value as object).map(
    ([key, item]) => `${indent}  ${isArray ? "" : `"${key}": `}${spread(item, depth - 1, `${indent}  `)}`,
  );
  return `${isArray ? "[" : "{"}\n${lines.join(",\n")}\n${indent}${isArray ? "]" : "}"}`;
}
