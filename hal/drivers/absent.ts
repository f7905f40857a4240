/** Stand-ins for parts that are not fitted, or not trusted. None touches a pin. */
import {
  TagPoll,
  type Battery,
  type Chassis,
  type Input,
  type LineSensors,
  type TagReader,
} from "../../src/base/ports.js";
import type { Wiring } from "../wiring.js";
import type { Driver } from "./driver.js";
import { floorLevel } from "./line-array.js";

const nothing = (): void => undefined;

export const NO_INPUT = Object.freeze<Input>({ read: () => false });

const SILENT_READER = Object.freeze<TagReader>({
  idHigh: 0,
  idLow: 0,
  restarts: 0,
  poll: () => TagPoll.Nothing,
  restart: nothing,
});

export const NO_READER = Object.freeze<Driver<TagReader>>({ pins: () => [], open: () => SILENT_READER });

export const NO_LINE = Object.freeze<Driver<LineSensors>>({ pins: () => [], open: (_, wiring) => bareFloor(wiring) });

function bareFloor(wiring: Wiring): LineSensors {
  const count = wiring.lineSensorCount;
  const level = floorLevel(wiring);
  return { count, sample: (levels) => levels.fill(level, 0, count) };
}

export function unmeasuredBattery({ batteryNominalMv }: Wiring): Battery {
  return { readMillivolts: () => batteryNominalMv };
}

/** The chassis of safe mode. */
export function inertChassis(wiring: Wiring): Chassis {
  const encoder = { read: (): number => 0 };
  return {
    motors: { drive: nothing, brake: nothing, disable: nothing },
    leftEncoder: encoder,
    rightEncoder: encoder,
    lineSensors: bareFloor(wiring),
    tagReader: SILENT_READER,
    emergencyStop: NO_INPUT,
    obstacle: NO_INPUT,
    battery: unmeasuredBattery(wiring),
    inputs: [],
    outputs: [],
  };
}
