import type { Command } from "commander";
import type { HeadingName } from "../../../src/map/directions.js";
import { boardImageOf } from "../../client/upload.js";
import { JobError } from "../../errors.js";
import { findStation, formatPoint } from "../../maps/places.js";
import { freePlace, headingOption, seedOption } from "../arguments.js";
import { type EngineName, engineOption, startEngine } from "../engines.js";
import { addMapOptions, loadMapWith, type MapOptions } from "../map-options.js";
import { type JsonOption, jsonOption, printResult } from "../output.js";

interface SimOptions extends MapOptions, JsonOption {
  readonly from?: string;
  readonly to?: string;
  readonly heading: HeadingName;
  readonly seed: number;
  readonly engine: EngineName;
}

export function register(program: Command): void {
  addMapOptions(
    program.command("sim <map>").description("Send a simulated vehicle a map and a goal, and see where it ends"),
  )
    .option("--from <place>", "X,Y, a station or metres (default: the map's start)")
    .option("--to <place>", "X,Y, a station or metres (default: the map's goal)")
    .addOption(headingOption("which way the vehicle faces at the start"))
    .addOption(seedOption())
    .addOption(engineOption())
    .addOption(jsonOption())
    .action(simulate);
}

async function simulate(path: string, options: SimOptions): Promise<void> {
  const map = await loadMapWith(path, options);
  boardImageOf(map, path);
  const from = freePlace(map, "--from", options.from, map.start);
  const to = { at: freePlace(map, "--to", options.to, map.goal), facing: findStation(map, options.to ?? "")?.facing };
  const engine = await startEngine(options.engine, map);
  const request = { from, to, heading: options.heading, seed: options.seed };
  const { failure, ...result } = await engine.trip(request).finally(() => engine.close());
  const words =
    `Arrived at ${formatPoint(result.cell)} after ${result.seconds} simulated seconds, ` +
    `${result.errorMm} mm from its centre, by a route of cost ${result.cost}.`;
  if (options.json || failure === undefined) printResult(options, result, words);
  if (failure !== undefined) throw new JobError(failure);
}
