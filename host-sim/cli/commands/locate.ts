import type { Command } from "commander";
import type { HeadingName } from "../../../src/map/directions.js";
import { describeFault } from "../../client/explanations.js";
import { locate } from "../../client/trips.js";
import type { Point } from "../../maps/floor-map.js";
import { formatPoint } from "../../maps/places.js";
import { cell, headingOption } from "../arguments.js";
import { boardCommand, type PortOptions, withClient } from "../board-link.js";
import { printResult, remark } from "../output.js";

export function register(program: Command): void {
  boardCommand(program, "locate", "Tell the vehicle which cell it stands on")
    .argument("<cell>", "X,Y, with the axle over that cell's centre", cell)
    .addOption(headingOption())
    .action((at: Point, options: PortOptions & { heading: HeadingName }) =>
      withClient(options, async (client) => {
        const { heading } = options;
        await locate(client, at, heading);
        const { fault } = await client.status();
        if (fault !== "none") remark(`agv: the vehicle is still ${describeFault(fault)}`);
        printResult(options, { cell: at, heading }, `Located at ${formatPoint(at)} facing ${heading}.`);
      }),
    );
}
