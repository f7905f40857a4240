import { instructions } from "../../xs/globals.js";
import { boardContender } from "../contenders/planner.js";
import type { PlannerMeasurement } from "../task.js";
import { measure, taskOf } from "./measure.js";

export { receive } from "./measure.js";

export function run(json: string): string {
  const task = taskOf(json);
  const measurement = measure(boardContender, task);

  // A second pass, so that reading the counter after each slice does not add to the first.
  const { begin, slice, planner } = boardContender(task);
  let cost = 0;
  let worstSlice = 0;
  for (const [from, to] of task.queries) {
    begin(from, to);
    for (let searching = true; searching;) {
      const before = instructions();
      searching = slice();
      worstSlice = Math.max(instructions() - before, worstSlice);
    }
    cost += planner.cost;
  }
  const { bufferBytes } = planner;
  return JSON.stringify({ ...measurement, cost, worstSlice, bufferBytes } satisfies PlannerMeasurement);
}
