import { type Command, InvalidArgumentError, Option } from "commander";
import { remark } from "../cli/output.js";
import { AgvError } from "../errors.js";

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

export function rowsOption(): Option {
  return new Option("--rows <count>", "queries on each map").argParser(wholeNumber).default(20);
}

/** Runs a benchmark's command line, with `agv`'s exit codes. */
export function runCommand(command: Command): void {
  command
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
    .parseAsync()
    .catch((error: unknown) => {
      if (!(error instanceof AgvError)) throw error;
      remark(`${command.name()}: ${error.message}`);
      process.exitCode = error.exitCode;
    });
}
