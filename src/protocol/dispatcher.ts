import { elapsedMs } from "../base/time.js";
import type { Command, Fields } from "./command.js";
import { LineParser } from "./line-parser.js";
import { Payload } from "./payload.js";
import { Refusal } from "./refusals.js";

/** A program holds the link for this long after each of its lines. */
const HOLD_MS = 2_000;

/** The firmware sees every field as a number. */
export type Values<Of extends Fields> = Record<keyof Of, number>;

export interface Binding {
  readonly command: Command;
  readonly nameLength: number;
  readonly args: Values<Fields>;
  readonly reply: Values<Fields>;
  handle(args: Values<Fields>, reply: Values<Fields>): Refusal;
}

const NO_VALUES: Values<Fields> = Object.freeze({});

function recordOf(names: readonly string[]): Values<Fields> {
  return names.length === 0 ? NO_VALUES : Object.fromEntries(names.map((name) => [name, 0]));
}

/** The commands that the firmware answers, shared by all its links. */
export class Dispatcher {
  readonly payload = new Payload();
  readonly parser = new LineParser(this.payload);
  readonly bindings: Binding[] = [];
  /** A word that explains the last refusal. */
  detail: string | undefined = undefined;
  /** True while a program is talking, when a line without a checksum could be the wreck of one of its own. */
  held = false;
  #heardAtMs = 0;
  #nowMs = 0;

  /** For boot code. The two records are reused for every call. */
  on<Args extends Fields, Reply extends Fields>(
    command: Command<Args, Reply>,
    handle: (args: Values<Args>, reply: Values<Reply>) => Refusal,
  ): void {
    const args = recordOf(command.argNames);
    const reply = recordOf(command.replyNames);
    this.bindings.push({ command, nameLength: command.name.length, args, reply, handle } as Binding);
  }

  refuse(refusal: Refusal, detail: string): Refusal {
    this.detail = detail;
    return refusal;
  }

  setTime(nowMs: number): void {
    this.#nowMs = nowMs;
    if (this.held && elapsedMs(this.#heardAtMs, nowMs) > HOLD_MS) this.held = false;
  }

  hearProgram(): void {
    this.held = true;
    this.#heardAtMs = this.#nowMs;
  }

  /** The command that the parser's next word names. */
  lookUp(): Binding | undefined {
    const { bindings, parser } = this;
    const length = parser.takeToken();
    for (let index = 0; index < bindings.length; index++) {
      const binding = bindings[index];
      if (binding.nameLength === length && parser.spells(binding.command.name)) return binding;
    }
    return undefined;
  }

  /** Parses the rest of the line and, if all of it is valid, runs the command. */
  run(binding: Binding): Refusal {
    const { args, argNames } = binding.command;
    for (let index = 0; index < argNames.length; index++) {
      const name = argNames[index];
      const value = this.parser.take(args[name]);
      if (Number.isNaN(value)) return this.refuse(Refusal.BadArgument, name);
      binding.args[name] = value;
    }
    return this.parser.atEnd ? binding.handle(binding.args, binding.reply) : Refusal.BadArgument;
  }
}
