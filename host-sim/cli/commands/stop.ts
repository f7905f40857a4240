import type { Command } from "commander";
import { boardCommand, haltVehicle, type PortOptions } from "../board-link.js";
import { printResult } from "../output.js";

export function register(program: Command): void {
  boardCommand(program, "stop", "Brake now; the vehicle stays halted until agv clear").action(
    async (options: PortOptions) => {
      await haltVehicle(options);
      printResult(options, { stopped: true }, "Stopped. Run agv clear before the next goal.");
    },
  );
}
