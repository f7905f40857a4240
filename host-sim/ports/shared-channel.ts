import { fork } from "node:child_process";
import { once } from "node:events";
import { createConnection, type Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Channel, Greeting } from "../client/channel.js";
import { LinkError } from "../errors.js";
import { BusyError, DEFAULT_BAUD } from "./open-port.js";
import { type Answer, type Call, errorFrom, onMessage, sendMessage, socketPathOf } from "./sharing.js";

/** A port can be busy for a moment while another holder of ours starts or ends. */
const BUSY_TRIES = 3;
const BUSY_WAIT_MS = 100;

type WithoutId<Of> = Of extends unknown ? Omit<Of, "id"> : never;

/** A board reached through the process that holds its port. */
class SharedChannel implements Channel {
  readonly name: string;
  readonly #socket: Socket;
  readonly #closed: Promise<void>;
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #calls = 0;

  constructor(name: string, socket: Socket) {
    this.name = name;
    this.#socket = socket;
    onMessage<Answer>(socket, (answer) => this.#waiting.get(answer.id)?.(answer));
    this.#closed = new Promise((resolve) => socket.once("close", () => resolve()));
  }

  greet(): Promise<Greeting> {
    return this.#call({ method: "greet" });
  }

  request(command: string, bootId: number): Promise<string> {
    return this.#call({ method: "request", command, bootId });
  }

  halt(): Promise<void> {
    return this.#call({ method: "halt" });
  }

  close(): Promise<void> {
    this.#socket.end();
    return this.#closed;
  }

  #call<Result>(call: WithoutId<Call>): Promise<Result> {
    const id = this.#calls++;
    const socket = this.#socket;
    return new Promise((resolve, reject) => {
      const lose = (): void => reject(new LinkError(`${this.name}: the port was closed; try again`));
      if (!socket.writable) return lose();
      socket.once("close", lose);
      this.#waiting.set(id, ({ result, failure }) => {
        this.#waiting.delete(id);
        socket.off("close", lose);
        if (failure) reject(errorFrom(failure));
        else resolve(result as Result);
      });
      sendMessage(socket, { id, ...call });
    });
  }
}

async function findHolder(port: string): Promise<Socket | undefined> {
  const socket = createConnection(socketPathOf(port)).setMaxListeners(0);
  return once(socket, "connect").then(
    () => socket,
    () => undefined,
  );
}

async function startHolder(port: string, baud: number): Promise<void> {
  // Detached, so that Ctrl-C leaves it there to carry the stop.
  const holder = fork(join(__dirname, "holder.js"), [port, String(baud)], {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    execArgv: [],
  });
  const [report] = (await Promise.race([once(holder, "message"), once(holder, "disconnect")])) as [Partial<Answer>?];
  if (holder.connected) holder.disconnect();
  holder.unref();
  if (report?.failure) throw errorFrom(report.failure);
}

/** Joins the other programs on a port, or opens it if there are none. */
export async function openShared(port: string, baud = DEFAULT_BAUD): Promise<Channel> {
  for (let tries = 1; ; tries++) {
    try {
      const socket = (await findHolder(port)) ?? (await startHolder(port, baud).then(() => findHolder(port)));
      if (socket) return new SharedChannel(port, socket);
      throw new BusyError(`${port} closed as it was being opened; try again`);
    } catch (error) {
      if (!(error instanceof BusyError) || tries === BUSY_TRIES) throw error;
      await delay(BUSY_WAIT_MS);
    }
  }
}
