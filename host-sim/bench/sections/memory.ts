import { boardFloors } from "../floors.js";
import { measurePlannerOnXs, withIndex } from "../measure-xs.js";
import { formatKb, type Section } from "../report.js";
import { closuresTrial, lanesTrial, plainTrial, turnsTrial, weightsTrial } from "../trials.js";

/** These two are the whole firmware's, so for the planner alone they are only a ceiling. */
const HEAP_BYTES_MAX = 160 * 1_024;
const BUFFER_BYTES_MAX = 110 * 1_024;

export const run: Section = async (report, options) => {
  const rows = [];
  const all = [];
  for (const floor of await boardFloors(options)) {
    const { seed } = options;
    const plain = plainTrial(floor, 8);
    const others = [
      plainTrial(floor, 4),
      weightsTrial(floor, seed),
      lanesTrial(floor),
      turnsTrial(floor),
      closuresTrial(floor, seed),
    ];
    const tasks = [plain, ...others].flatMap((trial) => (trial?.ours.queries.length ? withIndex(trial.ours) : []));
    const runs = await Promise.all([...tasks, plain.ours].map(measurePlannerOnXs));
    const most = (figure: "ramBytes" | "flashBytes" | "allocatedBytes" | "worstSlice"): number =>
      Math.max(...runs.map((measurement) => measurement[figure]));
    const worstSlice = `${Math.round(most("worstSlice") / 1000)} k`;
    rows.push([
      floor.name,
      formatKb(most("ramBytes")),
      formatKb(most("flashBytes")),
      `${most("allocatedBytes")}`,
      worstSlice,
    ]);
    all.push(...runs);
  }
  if (all.length === 0) return report.unmeasured("The planner's memory", "no map suits it");
  const header = ["Map", "RAM", "Cells and index in flash", "Bytes allocated", "Instructions in a slice"];
  report.table("The planner on 32-bit XS: the most under any of the rules.", header, rows);

  const allocatedBytes = all.reduce((sum, measurement) => sum + measurement.allocatedBytes, 0);
  const ramBytes = Math.max(...all.map((measurement) => measurement.ramBytes));
  const bufferBytes = Math.max(...all.map((measurement) => measurement.bufferBytes));
  report.budget("Allocation in a search", "0 bytes", `${allocatedBytes} bytes`, allocatedBytes === 0);
  report.budget("Heap, the planner alone", formatKb(HEAP_BYTES_MAX), formatKb(ramBytes), ramBytes <= HEAP_BYTES_MAX);
  report.budget(
    "Buffers, the planner alone",
    formatKb(BUFFER_BYTES_MAX),
    formatKb(bufferBytes),
    bufferBytes <= BUFFER_BYTES_MAX,
  );
};
