import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buildIndex } from "../planning/build-index.js";
import { bundleForXs } from "../xs/bundle.js";
import { cachedFile } from "../xs/cache.js";
import { startXs32, xs32Program } from "../xs/xs32.js";
import type { PeerName } from "./contenders/peers.js";
import { fitsBoard } from "./contenders/planner.js";
import type { Track } from "./race.js";
import type { PlannerMeasurement, Task, XsMeasurement } from "./task.js";

type Call = readonly [name: string, argument: string | Uint8Array];

/** This file runs from `dist`, and the guests are bundled from their sources. */
const GUESTS = join(__dirname, "../../../host-sim/bench/guests");

/** The counts are exact, so the same engine, script and calls need to run only once. Returns the last result. */
async function runOnce(guest: string, calls: readonly Call[]): Promise<unknown> {
  // Strict mode would cost PathFinding.js 3% more, so the peers run as they were published.
  const script = bundleForXs(join(GUESTS, `${guest}.ts`), { strict: guest !== "peers" });
  const result = await cachedFile(guest, [await xs32Program(), script, ...calls.flat()], async (path) => {
    const xs = await startXs32(script);
    try {
      const answers = await Promise.all(calls.map((call) => xs.call(...call)));
      await writeFile(path, answers[answers.length - 1]);
    } finally {
      xs.close();
    }
  });
  return JSON.parse(await readFile(result, "utf8"));
}

/** The calls that hand a task to a guest and run it. */
export function callsOf({ grid: { cells, ...grid }, index, ...task }: Task): Call[] {
  const flash = [new Uint8Array(cells.buffer, cells.byteOffset, cells.byteLength), ...(index ? [index] : [])];
  return [...flash.map((bytes): Call => ["receive", bytes]), ["run", JSON.stringify({ ...task, grid })]];
}

export async function measurePeerOnXs(name: PeerName, task: Task): Promise<XsMeasurement> {
  return (await runOnce("peers", [["choose", name], ...callsOf(task)])) as XsMeasurement;
}

export async function measurePlannerOnXs(task: Task): Promise<PlannerMeasurement & { readonly flashBytes: number }> {
  const measurement = (await runOnce("planner", callsOf(task))) as PlannerMeasurement;
  return { ...measurement, flashBytes: task.grid.cells.byteLength + (task.index?.length ?? 0) };
}

/** Adds the index that the host builds and uploads after the map. */
export function withIndex(task: Task): Task {
  return { ...task, index: fitsBoard(task.grid) ? buildIndex(task.grid) : buildIndex(task.grid, Infinity) };
}

export const XS_TRACK: Track = {
  unit: "millions of instructions",
  format: (instructions) => (instructions / 1e6).toFixed(instructions < 1e7 ? 2 : 1),
  planner: (task, indexed) => measurePlannerOnXs(indexed ? withIndex(task) : task),
  peers: (names, task) => Promise.all(names.map((name) => measurePeerOnXs(name, task))),
};
