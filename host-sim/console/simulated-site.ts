/** Lays a simulated floor, and stands vehicles on it. */
import { HEADING_NAMES, type HeadingName } from "../../src/map/directions.js";
import { hasExit } from "../../src/map/grid.js";
import { Client } from "../client/client.js";
import type { OnProgress } from "../client/items.js";
import { locate } from "../client/trips.js";
import { boardImageOf, uploadMap } from "../client/upload.js";
import { InputError } from "../errors.js";
import { Fleet } from "../fleet/fleet.js";
import { Roads } from "../fleet/roads.js";
import { type FleetSettings, withDefaults } from "../fleet/settings.js";
import { countFree, type FloorMap } from "../maps/floor-map.js";
import { gridOf } from "../maps/grid-of.js";
import { cellOf, pointOf } from "../maps/places.js";
import type { SimulatedMember } from "../sim/fleet-world.js";
import { flashWith } from "../sim/preload.js";
import { World } from "../sim/world.js";
import type { Crew, Report } from "./crew.js";
import { FleetCrew } from "./fleet-crew.js";
import { Simulation } from "./simulation.js";
import { Solo } from "./solo.js";

const USUAL_COUNT = 3;
const CELLS_FOR_A_FLEET = 50;

export interface SimulationPlan {
  /** A number of vehicles, or those of a fleet file. By default, as many as suit the map. */
  readonly vehicles?: number | readonly SimulatedMember[];
  readonly settings?: FleetSettings;
  readonly seed: number;
}

export interface Simulated {
  readonly crew: Crew;
  readonly simulation: Simulation;
  /** Resolves once every vehicle holds the map and knows where it stands. */
  readonly ready: Promise<unknown>;
}

/** With `onProgress`, the boards start empty and are sent the map over their links. */
export function simulate(map: FloorMap, plan: SimulationPlan, report: Report, onProgress?: OnProgress): Simulated {
  const imageBytes = boardImageOf(map).length;
  const members = membersOf(map, plan);
  if (members.length > 1) new Roads(map, withDefaults(plan.settings));
  const world = new World({ map, seed: plan.seed });
  const { clock } = world;
  const flash = onProgress ? undefined : flashWith({ map, indexed: false });
  const sentBytes = members.map(() => 0);

  const links = members.map(({ name, at, heading = "E" }, index) => {
    const vehicle = world.addVehicle({ at, heading, flash });
    const open = (): Promise<Client> => Client.connect(vehicle.connect(), clock);
    const setUp = async (): Promise<void> => {
      const client = await open();
      await uploadMap(client, map, (item, doneBytes) => {
        sentBytes[index] = doneBytes;
        onProgress?.(
          item,
          sentBytes.reduce((sum, bytes) => sum + bytes),
          imageBytes * members.length,
        );
      });
      await locate(client, at, heading);
      await client.close();
    };
    const ready = setUp();
    // A vehicle that could not be set up is still shown, with what it lacks.
    return { name, ready, connect: () => ready.then(open, open) };
  });

  const crew =
    links.length === 1
      ? new Solo({ ...links[0], map, clock, report })
      : new FleetCrew(new Fleet({ map, clock, vehicles: links, settings: plan.settings }), clock, report);
  const names = members.map(({ name }) => name);
  return {
    crew,
    simulation: new Simulation(world, names, report),
    ready: Promise.all(links.map(({ ready }) => ready)),
  };
}

function membersOf(map: FloorMap, { vehicles }: SimulationPlan): readonly SimulatedMember[] {
  if (typeof vehicles === "object" && vehicles.every(({ at }) => map.weights[cellOf(map, at)])) return vehicles;
  // Only a vehicle that plans for itself takes a route by a lift.
  const usual = map.depth === 1 && countFree(map) >= CELLS_FOR_A_FLEET ? USUAL_COUNT : 1;
  const count = typeof vehicles === "object" ? vehicles.length : vehicles;
  const grid = gridOf(map);
  const exitOf = (cell: number): HeadingName | undefined =>
    HEADING_NAMES.find((_, heading) => hasExit(grid, cell, heading));
  const taped = [...map.weights.keys()].filter(exitOf);
  const wanted = count ?? Math.min(usual, Math.max(taped.length - 1, 1));
  if (taped.length === 0) throw new InputError("the map has no lane for a vehicle to stand on; lay some tape");
  if (taped.length < wanted) throw new InputError(`the map has room for ${taped.length} vehicles; use fewer`);

  const named = [
    ...(map.start ? [map.start] : []),
    ...map.stations.filter(({ charger }) => !charger).map(({ at }) => at),
  ];
  const spread = Array.from({ length: wanted }, (_, index) => taped[Math.floor((index * taped.length) / wanted)]);
  const homes = [...new Set([...named.map((at) => cellOf(map, at)).filter(exitOf), ...spread])].slice(0, wanted);
  return homes.map((cell, index) => ({
    name: typeof vehicles === "object" ? vehicles[index].name : `AGV ${index + 1}`,
    at: pointOf(map, cell),
    heading: exitOf(cell),
  }));
}
