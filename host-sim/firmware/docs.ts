/** `npm run docs:hardware`: rewrites the parts of the docs that come from the settings tables and the presets. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pinClaims } from "../../hal/chassis.js";
import { PRESETS } from "../../hal/presets.js";
import { DEFAULT_SETTINGS, WIRING_SETTINGS } from "../../hal/wiring.js";
import { describeRange } from "../../src/settings/ranges.js";
import type { Setting } from "../../src/settings/setting.js";
import { VEHICLE_SETTINGS } from "../../src/settings/vehicle-settings.js";
import { PACKAGE_ROOT } from "./toolchain.js";
import { wiringPicture } from "./wiring-picture.js";

const code = (value: unknown): string => `\`${String(value)}\``;

/** Padded as Prettier would. */
function table(heading: string[], rows: string[][]): string {
  const widths = heading.map((_, column) => Math.max(...[heading, ...rows].map((row) => row[column].length)));
  return [heading, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}

function settingsTable(settings: Record<string, Setting>): string {
  return table(
    ["Setting", "Default", "Range", "Meaning"],
    Object.entries(settings).map(([key, setting]) => [
      code(key),
      String(setting.initial),
      "unit" in setting && setting.unit === "GPIO"
        ? "GPIO"
        : describeRange(setting).replace(/^(a number from|one of) /, ""),
      setting.help,
    ]),
  );
}

const TABLES: Record<string, () => string> = {
  wiring: () =>
    table(
      ["Part", "Terminal", "GPIO", "Setting"],
      pinClaims(DEFAULT_SETTINGS).map(({ part, terminal, key }) => [
        part,
        terminal,
        `${DEFAULT_SETTINGS[key]}`,
        code(key),
      ]),
    ),
  presets: () =>
    table(
      ["Preset", "Parts", "Pins", "Changes"],
      Object.entries(PRESETS).map(([name, { help, changes }]) => [
        code(name),
        help,
        `${pinClaims({ ...DEFAULT_SETTINGS, ...changes }).length}`,
        Object.entries(changes)
          .map(([key, value]) => code(`${key}=${value}`))
          .join(" "),
      ]),
    ),
  "vehicle-settings": () => settingsTable(VEHICLE_SETTINGS),
  "wiring-settings": () => settingsTable(WIRING_SETTINGS),
};

/** The path of each file, with what it should hold. */
export function generatedDocs(): [path: string, contents: string][] {
  const folder = join(PACKAGE_ROOT, "docs");
  const pages = ["hardware.md", "settings.md"].map((name): [string, string] => [
    join(folder, name),
    readFileSync(join(folder, name), "utf8").replace(
      /(<!-- generated: ([\w-]+) -->).*?(<!-- end -->)/gs,
      (_, start: string, block: string, end: string) => `${start}\n\n${TABLES[block]()}\n\n${end}`,
    ),
  ]);
  return [...pages, [join(folder, "wiring.svg"), wiringPicture(DEFAULT_SETTINGS)]];
}

if (require.main === module) for (const [path, contents] of generatedDocs()) writeFileSync(path, contents);
