import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { saveFile } from "../cli/files.js";
import { readText } from "../maps/read-file.js";
import { fail, readWith } from "../maps/reading.js";
import type { Belongings, Locker } from "./loan.js";

const LOAN_FORMAT = 1;

interface Backup extends Omit<Belongings, "items"> {
  readonly "agv-loan": number;
  /** In base64. */
  readonly items: Record<string, string>;
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** One file for each port, in the user's state folder. It exists only while a board is owed something. */
export function lockerFor(port: string): Locker {
  const folder = join(process.env.XDG_STATE_HOME || join(homedir(), ".local/state"), "xs-agv");
  const path = join(folder, `board-${encodeURIComponent(port)}.json`);
  return {
    async read() {
      if (!existsSync(path)) return undefined;
      const text = await readText(path);
      return readWith(path, "backup", () => {
        const { "agv-loan": format, items, indexed, checksums } = JSON.parse(text) as Backup;
        if (format !== LOAN_FORMAT) fail({ name: path }, "another release of agv wrote this backup; use that one");
        return { indexed, checksums, items: mapValues(items, (base64) => Buffer.from(base64, "base64")) };
      });
    },
    async write(belongings) {
      const items = mapValues(belongings.items, (bytes) => Buffer.from(bytes).toString("base64"));
      const backup: Backup = { "agv-loan": LOAN_FORMAT, ...belongings, items };
      await mkdir(folder, { recursive: true });
      await saveFile(path, JSON.stringify(backup), { force: true });
    },
    empty: () => rm(path, { force: true }),
  };
}
