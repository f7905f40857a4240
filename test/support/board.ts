import { setTimeout as delay } from "node:timers/promises";
import { agv, startAgv } from "./cli.js";

const running: ReturnType<typeof startAgv>[] = [];
afterEach(async () => {
  const ended = running.splice(0).map(({ child, done }) => (child.kill(), done));
  await Promise.all(ended);
});

/** Starts an `agv` that is ended with the test. */
export function startInBackground(...args: string[]) {
  const started = startAgv(...args);
  running.push(started);
  return started;
}

export async function eventually(check: () => unknown, withinMs = 30_000) {
  for (const endMs = Date.now() + withinMs; !(await check()); await delay(20)) {
    if (Date.now() > endMs) throw new Error(`not within ${withinMs} ms: ${check}`);
  }
}

/** Runs `agv board` for the length of the test. `on` runs a command against its port, and `json` parses the result. */
export async function startBoard(...args: string[]) {
  const board = startInBackground("board", ...args);
  await eventually(() => board.output.stdout.includes("\n") || board.child.exitCode !== null);
  const port = board.output.stdout.trim();
  if (!port) throw new Error(board.output.stderr);
  const on = (...command: string[]) => agv(...command, "--port", port);
  const json = async (...command: string[]) => {
    const { code, stdout, stderr } = await on(...command, "--json");
    if (code !== 0) throw new Error(`agv ${command.join(" ")} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  };
  return { ...board, port, on, json };
}
