import type { Command } from "commander";
import { Reopen } from "../../../src/protocol/messages.js";
import { InputError } from "../../errors.js";
import type { Point } from "../../maps/floor-map.js";
import { cell } from "../arguments.js";
import { withClient } from "../board-link.js";
import { closureCommand, type ClosureOptions, setClosed } from "../closure-command.js";
import { printResult } from "../output.js";

export function register(program: Command): void {
  closureCommand(program, "reopen", "Reopen a cell or lane that agv close has closed")
    .argument("[cell]", "X,Y", cell)
    .option("--all", "every cell and lane")
    .action((at: Point | undefined, options: ClosureOptions & { all?: boolean }) => {
      if (!at === !options.all) throw new InputError("give either a cell or --all");
      return withClient(options, async (client) => {
        if (at) return setClosed(client, at, false, options);
        await client.send(Reopen);
        printResult(options, { closed: false }, "Reopened every cell and lane.");
      });
    });
}
