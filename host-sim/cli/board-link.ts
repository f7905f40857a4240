/** What every command that talks to a board shares. */
import { type Command, Option } from "commander";
import type { Channel } from "../client/channel.js";
import { Client } from "../client/client.js";
import { NODE_CLOCK } from "../ports/node-clock.js";
import { DEFAULT_BAUD } from "../ports/open-port.js";
import { openShared } from "../ports/shared-channel.js";
import { wholeNumber } from "./arguments.js";
import { type JsonOption, jsonOption, remark } from "./output.js";

export interface PortOptions extends JsonOption {
  readonly port: string;
  readonly baud: number;
}

export function addPortOptions(command: Command, { required = true } = {}): Command {
  const port = new Option("--port <port>", "serial device, or tcp://HOST:PORT for a bridge").env("AGV_PORT");
  const baud = new Option("--baud <rate>", "for a radio; USB always runs at the default");
  return command
    .addOption(port.makeOptionMandatory(required))
    .addOption(baud.argParser(wholeNumber(300, 4_000_000)).default(DEFAULT_BAUD))
    .addOption(jsonOption());
}

/** Adds a command that talks to a board. */
export function boardCommand(parent: Command, usage: string, description: string): Command {
  return addPortOptions(parent.command(usage).description(description));
}

export function openChannel(options: PortOptions): Promise<Channel> {
  return openShared(options.port, options.baud);
}

export async function withClient<Result>(
  options: PortOptions,
  use: (client: Client) => Promise<Result>,
): Promise<Result> {
  const client = await Client.connect(await openChannel(options), NODE_CLOCK);
  if (client.greeting.justBooted) {
    const advice = "to keep its position between commands, leave agv connect running";
    remark(`agv: the board has just rebooted (boot id ${client.greeting.bootId}); ${advice}`);
  }
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a task that moves the vehicle. Ctrl-C halts the vehicle, which ends the task; a second one ends the program. */
export async function haltingOnInterrupt<Result>(client: Client, task: () => Promise<Result>): Promise<Result> {
  let halting: Promise<void> | undefined;
  const forget = (): void => INTERRUPTS.forEach((signal) => process.off(signal, halt));
  const halt = (): void => {
    forget();
    // If the link has failed, the task says so.
    halting = client.halt().catch(() => {});
  };
  INTERRUPTS.forEach((signal) => process.on(signal, halt));
  try {
    return await task();
  } finally {
    forget();
    await halting;
  }
}
