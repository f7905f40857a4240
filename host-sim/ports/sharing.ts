/**
 * Opening a port can reboot the board, and a stop must always get through. So one small process holds each port, and
 * every `agv` talks to the board through it. It lives as long as any of them is connected. This is what they share.
 */
import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, realpathSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { RebootError, SilenceError } from "../client/channel.js";
import { InputError, LinkError } from "../errors.js";
import { BusyError } from "./open-port.js";

export type Call = { id: number } & (
  { method: "greet" | "halt" } | { method: "request"; command: string; bootId: number }
);

export interface Failure {
  readonly name: string;
  readonly message: string;
}

export interface Answer {
  readonly id: number;
  readonly result?: unknown;
  readonly failure?: Failure;
}

export function failureFrom(error: unknown): Failure {
  const { name, message } = error as Error;
  return { name, message };
}

export function errorFrom({ name, message }: Failure): Error {
  const Kind = [RebootError, SilenceError, BusyError, InputError].find((kind) => kind.name === name) ?? LinkError;
  return new Kind(message);
}

/** Whoever can reach this socket can move the vehicle, so it lies in a folder that only this user can enter. */
export function socketPathOf(port: string): string {
  const { uid, username } = userInfo();
  const device = existsSync(port) ? realpathSync(port) : port;
  const name = createHash("sha256").update(`${username} ${device}`).digest("hex").slice(0, 16);
  if (process.platform === "win32") return `\\\\.\\pipe\\xs-agv-${name}`;
  const folder = join(tmpdir(), `xs-agv-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const status = lstatSync(folder);
  if (status.uid !== uid || (status.mode & 0o077) !== 0)
    throw new LinkError(`${folder} is not private to you; remove it`);
  return join(folder, name);
}

export function sendMessage(socket: Socket, message: Call | Answer): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

export function onMessage<Message>(socket: Socket, take: (message: Message) => void): void {
  // A socket that fails also closes, and both ends act on that.
  createInterface({ input: socket })
    .on("line", (line) => take(JSON.parse(line) as Message))
    .on("error", () => {});
}
