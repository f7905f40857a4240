/** The parts that the settings choose, as a whole. */
import type { Chassis } from "../src/base/ports.js";
import { BATTERY } from "./drivers/battery.js";
import type { PinClaim } from "./drivers/driver.js";
import { ENCODERS } from "./drivers/encoders.js";
import { SWITCHES } from "./drivers/switches.js";
import { LINE_ARRAYS, MOTOR_DRIVERS, TAG_READERS } from "./drivers/table.js";
import { RADIO } from "./drivers/uart.js";
import type { Platform } from "./io.js";
import type { Settings } from "./wiring.js";

/** Every pin that these settings need, the radio's included. The other pin settings are ignored. */
export function pinClaims(settings: Settings): PinClaim[] {
  const drivers = [
    MOTOR_DRIVERS[settings.motorDriver],
    ENCODERS,
    LINE_ARRAYS[settings.lineArray],
    TAG_READERS[settings.tagReader],
    SWITCHES,
    BATTERY,
    RADIO,
  ];
  return drivers.flatMap((driver) => driver.pins(settings));
}

/** Opens the motors first, which leaves them disabled. */
export function openChassis(platform: Platform, settings: Settings): Chassis {
  return {
    motors: MOTOR_DRIVERS[settings.motorDriver].open(platform, settings),
    ...SWITCHES.open(platform, settings),
    ...ENCODERS.open(platform, settings),
    lineSensors: LINE_ARRAYS[settings.lineArray].open(platform, settings),
    tagReader: TAG_READERS[settings.tagReader].open(platform, settings),
    battery: BATTERY.open(platform, settings),
  };
}
