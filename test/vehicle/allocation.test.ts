import { join } from "node:path";
import { DRIVING, recordWorkout, workoutMap } from "../../host-sim/bench/firmware/workout.js";
import { bundleForXs } from "../../host-sim/xs/bundle.js";
import { startXs } from "../../host-sim/xs/native.js";

test("under XS no tick allocates, whether it stores, searches, drives or answers, and each does as under Node", async () => {
  const tape = await recordWorkout(workoutMap(16, 100));
  expect(tape.ticks.filter(({ phase, powered }) => phase === DRIVING && powered).length).toBeGreaterThan(500);
  const xs = await startXs(bundleForXs(join(__dirname, "../../host-sim/bench/guests/firmware.ts")));
  const { allocatedBytes } = JSON.parse(await xs.call("replay", JSON.stringify({ tape })).finally(() => xs.close()));
  expect(allocatedBytes).toHaveLength(tape.ticks.length);
  expect(tape.ticks.filter((_, tick) => allocatedBytes[tick] > 0)).toEqual([]);
});
