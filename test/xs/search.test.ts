import { join } from "node:path";
import { generateFloor } from "../../host-sim/bench/floors.js";
import { optimalCost } from "../../host-sim/bench/judge.js";
import { callsOf, withIndex } from "../../host-sim/bench/measure-xs.js";
import * as trials from "../../host-sim/bench/trials.js";
import { bundleForXs } from "../../host-sim/xs/bundle.js";
import { startXs } from "../../host-sim/xs/native.js";
import { SearchStatus } from "../../src/planning/planner.js";

const script = bundleForXs(join(__dirname, "guests/search.ts"));
const floor = generateFloor(["random", 40, 30], { rows: 6, seed: 3 });

describe.each([
  ["8 moves", trials.plainTrial(floor, 8)],
  ["4 moves", trials.plainTrial(floor, 4)],
  ["weights", trials.weightsTrial(floor, 3)],
  ["one-way lanes", trials.lanesTrial(floor)],
  ["turn costs", trials.turnsTrial(floor) as trials.Trial],
  ["closed cells", trials.closuresTrial(floor, 3)],
])("under XS, a search with %s", (_, { ours, theirs }) => {
  test.each([
    ["without", ours],
    ["with", withIndex(ours)],
  ])("is optimal and allocates 0 bytes %s an index", async (_, task) => {
    const xs = await startXs(script);
    const answers = await Promise.all(callsOf(task).map((call) => xs.call(...call))).finally(xs.close);
    expect(JSON.parse(answers[answers.length - 1])).toEqual({
      allocatedBytes: 0,
      costs: theirs.queries.map((query) => optimalCost(theirs.grid, query)),
      lastStatus: SearchStatus.NoRoute,
    });
  });
});
