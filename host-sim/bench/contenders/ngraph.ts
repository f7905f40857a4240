import createGraph, { type Graph, type Node } from "ngraph.graph";
import type { aStar } from "ngraph.path";
import { Direction, HEADING_COUNT, STEP_COST } from "../../../src/map/directions.js";
import { cellCountOf, columnOf, type Grid, hasExit, rowOf, strideOf, weightOf } from "../../../src/map/grid.js";
import type { Prepare, Task } from "../task.js";

interface Place {
  readonly x: number;
  readonly y: number;
}

/** Each link carries its cost. */
type FloorGraph = Graph<Place, number>;

const placeOf = (grid: Grid, cell: number): Place => ({ x: columnOf(grid, cell), y: rowOf(grid, cell) });
const costOf = (grid: Grid, cell: number, heading: number): number =>
  STEP_COST[heading] * weightOf(grid, cell + strideOf(grid, heading));

function manhattan({ data: from }: Node<Place>, { data: to }: Node<Place>): number {
  return 10 * (Math.abs(from.x - to.x) + Math.abs(from.y - to.y));
}

function octile({ data: from }: Node<Place>, { data: to }: Node<Place>): number {
  const across = Math.abs(from.x - to.x);
  const down = Math.abs(from.y - to.y);
  return across > down ? 10 * across + 4 * down : 10 * down + 4 * across;
}

/** A node for each free cell. Where both ways cost the same, one link serves both. */
function cellGraph(grid: Grid, oriented: boolean): FloorGraph {
  const graph: FloorGraph = createGraph();
  for (let cell = 0; cell < cellCountOf(grid); cell++) {
    if (weightOf(grid, cell) === 0) continue;
    graph.addNode(cell, placeOf(grid, cell));
    for (let heading = 0; heading < (oriented ? HEADING_COUNT : HEADING_COUNT / 2); heading++) {
      if (hasExit(grid, cell, heading))
        graph.addLink(cell, cell + strideOf(grid, heading), costOf(grid, cell, heading));
    }
  }
  return graph;
}

const stateOf = (cell: number, heading: number): number => cell * HEADING_COUNT + (heading & 7);
const arrivalAt = (grid: Grid, cell: number): number => cellCountOf(grid) * HEADING_COUNT + cell;

/** A node for each cell and heading, with three links out: ahead, and a turn on the spot either way. */
function headingGraph({ grid, queries }: Task): FloorGraph {
  const graph: FloorGraph = createGraph();
  const goals = new Set(queries.map(([, to]) => to));
  const turn = HEADING_COUNT / grid.moves;
  for (let cell = 0; cell < cellCountOf(grid); cell++) {
    if (weightOf(grid, cell) === 0) continue;
    const place = placeOf(grid, cell);
    if (goals.has(cell)) graph.addNode(arrivalAt(grid, cell), place);
    for (let heading = 0; heading < HEADING_COUNT; heading += turn) {
      const state = stateOf(cell, heading);
      graph.addNode(state, place);
      graph.addLink(state, stateOf(cell, heading + turn), turn * grid.turnCost);
      graph.addLink(state, stateOf(cell, heading - turn), turn * grid.turnCost);
      if (goals.has(cell)) graph.addLink(state, arrivalAt(grid, cell), 0);
      if (!hasExit(grid, cell, heading)) continue;
      graph.addLink(state, stateOf(cell + strideOf(grid, heading), heading), costOf(grid, cell, heading));
    }
  }
  return graph;
}

/** One of ngraph.path's searches on the smallest graph that is equivalent to the grid and its rules. */
export const ngraph =
  (search: typeof aStar): Prepare =>
  (task) => {
    const { grid } = task;
    const turns = grid.turnCost > 0;
    const oriented = turns || grid.weighted || grid.laned;
    const finder = search(turns ? headingGraph(task) : cellGraph(grid, oriented), {
      oriented,
      heuristic: grid.moves === 4 ? manhattan : octile,
      distance: (_from, _to, link) => link.data,
    });
    let path: Node<Place>[] = [];
    return {
      find: (from, to) =>
        (path = turns ? finder.find(stateOf(from, Direction.E), arrivalAt(grid, to)) : finder.find(from, to)),
      waypoints: () => path.map(({ data }) => data.y * grid.width + data.x).reverse(),
    };
  };
