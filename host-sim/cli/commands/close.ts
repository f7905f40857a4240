import type { Command } from "commander";
import type { Point } from "../../maps/floor-map.js";
import { cell } from "../arguments.js";
import { withClient } from "../board-link.js";
import { closureCommand, type ClosureOptions, setClosed } from "../closure-command.js";

export function register(program: Command): void {
  closureCommand(
    program,
    "close",
    "Close a cell or lane until it is reopened or the board reboots; the vehicle replans",
  )
    .argument("<cell>", "X,Y", cell)
    .action((at: Point, options: ClosureOptions) =>
      withClient(options, (client) => setClosed(client, at, true, options)),
    );
}
