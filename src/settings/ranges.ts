import type { Setting } from "./setting.js";

/** What a setting accepts, in words. */
export function describeRange(setting: Setting): string {
  if ("choices" in setting) return `one of ${setting.choices.join(", ")}`;
  if (!("min" in setting)) return "true or false";
  const unit = setting.unit === "" ? "" : ` (${setting.unit})`;
  return `${setting.integer ? "a whole number" : "a number"} from ${setting.min} to ${setting.max}${unit}`;
}

export function inRange(setting: Setting, value: unknown): boolean {
  if ("choices" in setting) return setting.choices.includes(value as string);
  if (!("min" in setting)) return typeof value === "boolean";
  if (typeof value !== "number" || (setting.integer && !Number.isInteger(value))) return false;
  return value >= setting.min && value <= setting.max;
}

/** One sentence for each value that its setting does not accept, naming the key, the value and the range. */
export function rangeProblems(table: Record<string, Setting>, values: Readonly<Record<string, unknown>>): string[] {
  return Object.keys(table)
    .filter((key) => !inRange(table[key], values[key]))
    .map((key) => {
      const value = values[key];
      const shown = typeof value === "string" ? JSON.stringify(value) : String(value);
      return `${key} is ${shown}, but must be ${describeRange(table[key])}`;
    });
}
