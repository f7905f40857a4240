import { Option } from "commander";
import { parseTagId } from "../maps/names.js";
import { type Faults, NO_FAULTS, type ReaderFault } from "../sim/faults.js";
import { refuse } from "./arguments.js";

export interface FaultOptions {
  readonly fault?: Partial<Faults>;
}

const NAMES = Object.keys(NO_FAULTS);
const READER_FAULTS: readonly ReaderFault[] = ["frozen", "unconfigured", "deaf", "dead", "slow"];

function addFault(text: string, faults: Partial<Faults> = {}): Partial<Faults> {
  const [name, value] = text.split("=");
  if (!NAMES.includes(name)) refuse(`Use one of ${NAMES.join(", ")}.`);
  if (name === "reader") {
    const reader = READER_FAULTS.find((known) => known === value);
    return reader ? { ...faults, reader } : refuse(`Give it as reader=${READER_FAULTS.join("|")}.`);
  }
  if (name === "stuckSensors") {
    if (!/^[0-7](,[0-7])*$/.test(value ?? "")) refuse("Give it as stuckSensors=0,3, counting from 0 on the left.");
    return { ...faults, stuckSensors: value.split(",").map(Number) };
  }
  if (name === "deadTags") {
    return { ...faults, deadTags: (value ?? "").split(",").map((id) => parseTagId({ name: "--fault deadTags" }, id)) };
  }
  if (typeof NO_FAULTS[name as keyof Faults] === "boolean") {
    return value === undefined ? { ...faults, [name]: true } : refuse(`Give ${name} without a value.`);
  }
  return value && Number(value) >= 0 ? { ...faults, [name]: Number(value) } : refuse(`Give it as ${name}=NUMBER.`);
}

export function faultOption(): Option {
  const help = "give the vehicle a fault, such as leftMotorReversed or missedTags=0.1; may be repeated";
  return new Option("--fault <name[=value]>", help).argParser(addFault);
}
