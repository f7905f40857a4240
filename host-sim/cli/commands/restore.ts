import type { Command } from "commander";
import { readText } from "../../maps/read-file.js";
import { BACKUP_BYTES_MAX, describeBackup, parseBackup, restoreBackup } from "../../setup/backup.js";
import { boardCommand, type PortOptions, withClient } from "../board-link.js";
import { printResult } from "../output.js";
import { withProgress } from "../progress.js";

const SPARE_ADVICE =
  "If this is not the vehicle that the backup came from, run agv selftest and agv calibrate before it drives.";

export function register(program: Command): void {
  boardCommand(program, "restore <file>", "Replace the board's settings, map and mission with a backup's, all or none")
    .option("--keep-calibration", "keep this vehicle's own wiring corrections and calibration, as for a spare")
    .action(async (path: string, options: PortOptions & { keepCalibration?: boolean }) => {
      const { keepCalibration } = options;
      const backup = parseBackup(await readText(path, BACKUP_BYTES_MAX), path);
      await withClient(options, (client) =>
        withProgress("bytes", (onProgress) => restoreBackup(client, backup, { keepCalibration, onProgress })),
      );
      printResult(
        options,
        { restored: true },
        `Restored ${describeBackup(backup)}.${keepCalibration ? "" : `\n${SPARE_ADVICE}`}`,
      );
    });
}
