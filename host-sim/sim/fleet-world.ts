import type { HeadingName } from "../../src/map/directions.js";
import { Client } from "../client/client.js";
import { type Clock, sleep } from "../client/transport.js";
import { locate } from "../client/trips.js";
import { boardImageOf } from "../client/upload.js";
import { Fleet, type FleetOptions } from "../fleet/fleet.js";
import { withDefaults } from "../fleet/settings.js";
import type { Point } from "../maps/floor-map.js";
import { flashWith } from "./preload.js";
import type { SimVehicle, VehicleOptions } from "./vehicle.js";
import { World, type WorldOptions } from "./world.js";

export interface SimulatedMember extends VehicleOptions {
  readonly name: string;
  readonly at: Point;
  readonly heading?: HeadingName;
  /** Its true cruising speed, if not the fleet's. */
  readonly speedMmPerS?: number;
}

export interface FleetWorldOptions extends WorldOptions, Omit<FleetOptions, "clock" | "vehicles"> {
  readonly vehicles: readonly SimulatedMember[];
}

/** A fleet, and the truth about its vehicles. */
export interface FleetSite {
  readonly fleet: Fleet;
  readonly clock: Clock;
  pass(durationMs: number): Promise<void>;
  /** Where each vehicle really is, in cells and fractions of them. */
  places(): Point[];
  /** How often vehicles have touched each other, and how often one has done anything else unsafe. */
  hazards(): { collisions: number; others: number };
}

export interface FleetWorld extends FleetSite {
  readonly world: World;
  /** In the order given. */
  readonly vehicles: readonly SimVehicle[];
}

/** A fleet of whole simulated vehicles, each with the map stored and told where it stands. Step the world to run it. */
export function simulateFleet(options: FleetWorldOptions): FleetWorld {
  const { map } = options;
  boardImageOf(map);
  const world = new World(options);
  const { speedMmPerS, turningCircleMm } = withDefaults(options.settings);
  const flashes = new Map<number, Uint8Array>();
  const vehicles = options.vehicles.map((member) => {
    const cruiseMmPerS = member.speedMmPerS ?? speedMmPerS;
    const flash = flashes.get(cruiseMmPerS) ?? flashWith({ map, indexed: false, settings: { cruiseMmPerS } });
    flashes.set(cruiseMmPerS, flash);
    return world.addVehicle({ flash, ...member, hardware: { bodyDiameterMm: turningCircleMm, ...member.hardware } });
  });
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
  const { clock } = world;
  return {
    world,
    vehicles,
    clock,
    fleet: new Fleet({ ...options, clock, vehicles: members }),
    pass: (durationMs) => world.run(sleep(clock, durationMs), { limitMs: Infinity }),
    places: () => vehicles.map(({ body }) => [body.xMm / map.cellMm, body.yMm / map.cellMm, body.layer]),
    hazards() {
      const violations = vehicles.flatMap(({ checker }) => checker.violations);
      const collisions = violations.filter(({ hazard }) => hazard === "collision").length;
      const all = vehicles.reduce((sum, { checker, board }) => sum + checker.count + board.crashes.length, 0);
      return { collisions, others: all - collisions };
    },
  };
}
