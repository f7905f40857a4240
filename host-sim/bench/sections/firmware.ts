import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MAP_CELLS_MAX } from "../../../src/base/limits.js";
import { Info } from "../../../src/protocol/messages.js";
import { Client } from "../../client/client.js";
import { uploadIndex, uploadMap } from "../../client/upload.js";
import { PACKAGE_ROOT } from "../../firmware/toolchain.js";
import type { FloorMap } from "../../maps/floor-map.js";
import { settle } from "../../ports/node-clock.js";
import { Random } from "../../sim/random.js";
import { withTags } from "../../sim/tagging.js";
import { World } from "../../sim/world.js";
import { bundleForXs } from "../../xs/bundle.js";
import { startXs32 } from "../../xs/xs32.js";
import type { Replay } from "../firmware/tape.js";
import { DRIVING, recordWorkout, workoutMap } from "../firmware/workout.js";
import { generateMap, seededPick } from "../generated-maps.js";
import { formatKb, type Report, type Section } from "../report.js";

const DRIVING_MEAN_MAX = 200_000;
const WORST_TICK_MAX = 800_000;
const HEAP_BYTES_MAX = 160 * 1_024;
const BUFFER_BYTES_MAX = 110 * 1_024;

const SLOT_BYTES = 16;
const STACK_BYTES = JSON.parse(readFileSync(join(PACKAGE_ROOT, "manifest.json"), "utf8")).creation.stack * SLOT_BYTES;
const TAG_COUNT = 1_000;

const thousands = (count: number): string => `${Math.round(count / 1000)} k`;
const meanOf = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

async function measureTicks(report: Report): Promise<void> {
  const tape = await recordWorkout(workoutMap(Math.sqrt(MAP_CELLS_MAX), TAG_COUNT));
  const xs = await startXs32(bundleForXs(join(PACKAGE_ROOT, "host-sim/bench/guests/firmware.ts")));
  const json = await xs.call("replay", JSON.stringify({ tape, counted: true })).finally(() => xs.close());
  const { instructions, allocatedBytes, heapBytes } = JSON.parse(json) as Replay;

  const rows = [...new Set(tape.ticks.map(({ phase }) => phase))].map((phase) => {
    const counts = instructions.filter((_, tick) => tape.ticks[tick].phase === phase);
    return [phase, `${counts.length}`, thousands(meanOf(counts)), thousands(Math.max(...counts))];
  });
  const title = `The firmware on 32-bit XS, with ${MAP_CELLS_MAX} cells, ${TAG_COUNT} tags and 64 stations: instructions in a tick.`;
  report.table(title, ["While", "Ticks", "Mean", "Worst"], rows);

  const mean = meanOf(instructions.filter((_, tick) => tape.ticks[tick].phase === DRIVING && tape.ticks[tick].powered));
  const worst = Math.max(...instructions);
  const allocated = allocatedBytes.reduce((sum, bytes) => sum + bytes, 0);
  const ramBytes = heapBytes + STACK_BYTES;
  report.budget("Tick while driving, mean", thousands(DRIVING_MEAN_MAX), thousands(mean), mean <= DRIVING_MEAN_MAX);
  report.budget("Worst tick", thousands(WORST_TICK_MAX), thousands(worst), worst <= WORST_TICK_MAX);
  report.budget("Allocation in any tick", "0 bytes", `${allocated} bytes`, allocated === 0);
  report.budget(
    "Heap and stack, whole firmware",
    formatKb(HEAP_BYTES_MAX),
    formatKb(ramBytes),
    ramBytes <= HEAP_BYTES_MAX,
  );
}

/** In simulated seconds from the first line sent. */
function timeUpload(map: FloorMap): Promise<{ readyS: number; indexS: number; bufferBytes: number }> {
  const world = new World({ map, settle });
  const vehicle = world.addVehicle({ at: [0, 0] });
  const upload = async (): ReturnType<typeof timeUpload> => {
    const client = await Client.connect(vehicle.connect(), world.clock);
    const startMs = world.nowMs;
    await uploadMap(client, map);
    const readyMs = world.nowMs;
    await uploadIndex(client, map);
    const indexS = (world.nowMs - readyMs) / 1000;
    return { readyS: (readyMs - startMs) / 1000, indexS, bufferBytes: (await client.send(Info)).bufferBytes };
  };
  return world.run(upload());
}

export const run: Section = async (report, { seed }) => {
  await measureTicks(report);
  const map = generateMap("rooms", 64, 64, seededPick(seed));
  const { readyS, indexS, bufferBytes } = await timeUpload(map);
  const tagsS = (await timeUpload(withTags(map, new Random(seed), TAG_COUNT))).readyS - readyS;
  report.budget(
    "Buffers, whole firmware",
    formatKb(BUFFER_BYTES_MAX),
    formatKb(bufferBytes),
    bufferBytes <= BUFFER_BYTES_MAX,
  );
  report.budget("64 x 64 map: takes a goal after (simulated)", "3 s", `${readyS.toFixed(2)} s`, readyS <= 3);
  report.budget("More for 1,000 tags (simulated)", "4 s", `${tagsS.toFixed(2)} s`, tagsS <= 4);
  report.budget("More until fully indexed (simulated)", "30 s", `${indexS.toFixed(2)} s`, indexS <= 30);
};
