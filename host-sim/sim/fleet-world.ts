import type { HeadingName } from "../../src/map/directions.js";
import { Client } from "../client/client.js";
import { locate } from "../client/trips.js";
import { boardImageOf } from "../client/upload.js";
import { Fleet, type FleetOptions } from "../fleet/fleet.js";
import type { Point } from "../maps/floor-map.js";
import { flashWith } from "./preload.js";
import type { SimVehicle, VehicleOptions } from "./vehicle.js";
import { World, type WorldOptions } from "./world.js";

export interface SimulatedMember extends VehicleOptions {
  readonly name: string;
  readonly at: Point;
  readonly heading?: HeadingName;
}

export interface FleetWorldOptions extends WorldOptions, Omit<FleetOptions, "clock" | "vehicles"> {
  readonly vehicles: readonly SimulatedMember[];
}

export interface FleetWorld {
  readonly world: World;
  readonly fleet: Fleet;
  /** In the order given. */
  readonly vehicles: readonly SimVehicle[];
}

/** A fleet of whole simulated vehicles, each with the map stored and told where it stands. Step the world to run it. */
export function simulateFleet(options: FleetWorldOptions): FleetWorld {
  const { map } = options;
  boardImageOf(map);
  const world = new World(options);
  const flash = flashWith({ map, indexed: false });
  const vehicles = options.vehicles.map((member) => world.addVehicle({ flash, ...member }));
  const members = options.vehicles.map(({ name, at, heading = "E" }, index) => {
    let located = false;
    const connect = async (): Promise<Client> => {
      const client = await Client.connect(vehicles[index].connect(), world.clock);
      if (!located) await locate(client, at, heading);
      located = true;
      return client;
    };
    return { name, connect };
  });
  return { world, vehicles, fleet: new Fleet({ ...options, clock: world.clock, vehicles: members }) };
}
