#!/usr/bin/env node
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Command, CommanderError } from "commander";
import { AgvError } from "../errors.js";

const USAGE_EXIT_CODE = 2;

/** Each file in `commands/` is named after the command that it registers. */
interface CommandModule {
  register(program: Command): void;
}

async function main(args: string[]): Promise<void> {
  const { version } = (await import(join(__dirname, "../../../package.json"))) as { version: string };
  const program = new Command("agv")
    .description("Plan, simulate and drive xs-agv vehicles")
    .version(version)
    .showSuggestionAfterError()
    .configureOutput({ outputError: (message) => report(message.replace(/^error: /, "")) })
    .exitOverride();

  const folder = join(__dirname, "commands");
  const names = readdirSync(folder).flatMap((file) => /^(.*)\.js$/.exec(file)?.[1] ?? []);
  // Loading only the command that was asked for keeps start-up short.
  for (const name of names.includes(args[0]) ? [args[0]] : names) {
    ((await import(join(folder, `${name}.js`))) as CommandModule).register(program);
  }
  await program.parseAsync(args, { from: "user" });
}

function report(message: string): void {
  process.stderr.write(`agv: ${message.trim().replace(/\s*\n\s*/g, " ")}\n`);
}

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : USAGE_EXIT_CODE;
  report(error instanceof Error ? error.message : String(error));
  return error instanceof AgvError ? error.exitCode : 1;
}

// A reader such as `head` may leave early.
process.stdout.on("error", () => process.exit());

main(process.argv.slice(2)).catch((error: unknown) => {
  process.exitCode = exitCodeOf(error);
});
