import { type Command, Option } from "commander";
import { boardImageOf } from "../../client/upload.js";
import { JobError } from "../../errors.js";
import { settle } from "../../ports/node-clock.js";
import { soak } from "../../sim/soak.js";
import { seedOption, wholeNumber } from "../arguments.js";
import { type FaultOptions, faultOption } from "../fault-option.js";
import { addMapOptions, loadMapWith, type MapOptions } from "../map-options.js";
import { type JsonOption, jsonOption, printResult, remark } from "../output.js";
import { withProgress } from "../progress.js";

const INCIDENTS_SHOWN = 20;

interface SoakOptions extends MapOptions, FaultOptions, JsonOption {
  readonly missions: number;
  readonly seed: number;
}

export function register(program: Command): void {
  addMapOptions(
    program.command("soak <map>").description("Run random missions on a poor floor, judged by the true pose"),
  )
    .addOption(new Option("--missions <count>", "how many to run").argParser(wholeNumber(1)).default(100))
    .addOption(faultOption())
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(runSoak);
}

async function runSoak(path: string, options: SoakOptions): Promise<void> {
  const map = await loadMapWith(path, options);
  boardImageOf(map, path);
  const { missions, seed, fault: faults } = options;
  const { incidents, ...result } = await withProgress("missions", (update) =>
    soak(map, { missions, seed, settle, faults, onMission: (done) => update("soak", done, missions) }),
  );
  incidents.slice(0, INCIDENTS_SHOWN).forEach(remark);
  const { arrived, stoppedSafely, wrongArrivals, unsafe } = result;
  const words =
    `${missions} missions in ${result.simulatedHours} simulated hours: ${arrived} arrived, ${stoppedSafely} stopped safely, ` +
    `${wrongArrivals} arrived wrongly, ${unsafe} were unsafe. The worst arrival was ${result.worstErrorMm} mm out.`;
  printResult(options, result, words);
  if (wrongArrivals + unsafe > 0) throw new JobError(`the soak failed; --seed ${seed} repeats it`);
}
