/** How other `agv` commands reach a running fleet: a socket of this user's alone, named after the fleet file. */
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createConnection, createServer, type Socket } from "node:net";
import { InputError, JobError, LinkError } from "../../errors.js";
import type { Fleet, FleetOptions } from "../../fleet/fleet.js";
import { type Answer, failureFrom, onMessage, sendMessage, socketPathOf } from "../../ports/sharing.js";
import type { LoadedFleet } from "./load.js";

const METHODS = ["submit", "check", "cancel", "stopAll", "clear", "locate", "remove", "snapshot"] as const;
type Method = (typeof METHODS)[number];

interface Call {
  readonly method: Method;
  readonly args: unknown[];
}

async function reach(path: string): Promise<Socket | undefined> {
  const socket = createConnection(socketPathOf(path));
  return once(socket, "connect").then(
    () => socket,
    () => undefined,
  );
}

/** Calls a method of the fleet that runs this file. */
export async function askFleet<Name extends Method>(
  path: string,
  method: Name,
  ...args: Parameters<Fleet[Name]>
): Promise<Awaited<ReturnType<Fleet[Name]>>> {
  const socket = await reach(path);
  if (!socket) throw new LinkError(`${path}: no fleet is running; start it with agv fleet run ${path}`);
  socket.write(`${JSON.stringify({ method, args })}\n`);
  const { result, failure } = await new Promise<Answer>((resolve, reject) => {
    onMessage(socket, resolve);
    socket.once("close", () => reject(new LinkError(`${path}: the fleet ended before it answered`)));
  }).finally(() => socket.destroy());
  if (!failure) return result as Awaited<ReturnType<Fleet[Name]>>;
  throw new ([InputError, LinkError].find(({ name }) => name === failure.name) ?? JobError)(failure.message);
}

/** Runs the fleet on its ports, and answers `agv fleet` commands, for as long as `use` takes. */
export async function withRunningFleet<Result>(
  loaded: LoadedFleet,
  use: (fleet: Fleet) => Promise<Result>,
  options: Pick<FleetOptions, "onJobFinished"> = {},
): Promise<Result> {
  const { openFleet } = await import("./load.js");
  const taken = new JobError(`${loaded.path}: this fleet is running already; see agv fleet status ${loaded.path}`);
  if ((await reach(loaded.path))?.destroy()) throw taken;
  // Nobody answers, so any socket here is left over. Holding it keeps a second host off the vehicles and the job store.
  const path = socketPathOf(loaded.path);
  if (process.platform !== "win32") rmSync(path, { force: true });
  const server = createServer();
  await once(server.listen(path), "listening").catch(() => Promise.reject(taken));

  const opening = openFleet(loaded, options);
  const perform = async ({ method, args }: Call): Promise<unknown> => {
    if (!METHODS.includes(method)) throw new InputError("the running fleet is of another version of agv");
    const fleet = await opening;
    // JSON has null for an argument that was left out.
    return Reflect.apply(
      fleet[method],
      fleet,
      args.map((arg) => arg ?? undefined),
    );
  };
  server.on("connection", (guest) => {
    guest.on("error", () => {}).unref();
    onMessage<Call>(guest, (call) =>
      perform(call).then(
        (result) => sendMessage(guest, { id: 0, result }),
        (error) => sendMessage(guest, { id: 0, failure: failureFrom(error) }),
      ),
    );
  });
  try {
    const fleet = await opening;
    const crashed = fleet.ended.then(() => new Promise<never>(() => {}));
    return await Promise.race([use(fleet), crashed]).finally(() => fleet.close());
  } finally {
    server.close();
  }
}
