import { Option } from "commander";
import { type Faults, NO_FAULTS } from "../sim/faults.js";
import { refuse } from "./arguments.js";

export interface FaultOptions {
  readonly fault?: Partial<Faults>;
}

/** Those that a number or a plain yes sets. */
const NAMES = Object.entries(NO_FAULTS).flatMap(([name, value]) =>
  typeof value === "number" || typeof value === "boolean" ? [name] : [],
);

function addFault(text: string, faults: Partial<Faults> = {}): Partial<Faults> {
  const [name, value] = text.split("=");
  if (!NAMES.includes(name)) refuse(`Use one of ${NAMES.join(", ")}.`);
  if (typeof NO_FAULTS[name as keyof Faults] === "boolean") {
    return value === undefined ? { ...faults, [name]: true } : refuse(`Give ${name} without a value.`);
  }
  return value && Number(value) >= 0 ? { ...faults, [name]: Number(value) } : refuse(`Give it as ${name}=NUMBER.`);
}

export function faultOption(): Option {
  const help = "give the vehicle a fault, such as leftMotorReversed or missedTags=0.1; may be repeated";
  return new Option("--fault <name[=value]>", help).argParser(addFault);
}
