import type { FloorMap } from "../maps/floor-map.js";
import type { Crew, Report } from "./crew.js";
import { Desk } from "./desk.js";
import type { MapFile } from "./documents.js";
import { type ListenOptions, type PageServer, servePage } from "./server.js";
import type { SimulationPlan } from "./simulated-site.js";
import { Site } from "./site.js";

export interface ConsoleOptions extends ListenOptions {
  readonly file: MapFile;
  readonly map: FloorMap;
  readonly vehiclesOf: (report: Report) => Crew | SimulationPlan;
}

/** Closing it stops any vehicle that has work. */
export async function startConsole({ file, map, vehiclesOf, ...listening }: ConsoleOptions): Promise<PageServer> {
  const server = await servePage(listening, (socket) => desk.welcome(socket));
  const desk = new Desk(file, (report) => new Site(map, vehiclesOf(report), report));
  return { url: server.url, close: () => desk.close().finally(() => server.close()) };
}
