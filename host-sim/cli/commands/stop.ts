import type { Command } from "commander";
import { boardCommand, openChannel, type PortOptions } from "../board-link.js";
import { printResult } from "../output.js";

export function register(program: Command): void {
  boardCommand(program, "stop", "Brake now; the vehicle stays halted until agv clear").action(
    async (options: PortOptions) => {
      // The stop goes out first, before any greeting.
      const channel = await openChannel(options);
      await channel.halt().finally(() => channel.close());
      printResult(options, { stopped: true }, "Stopped. Run agv clear before the next goal.");
    },
  );
}
