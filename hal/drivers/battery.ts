import type { Battery } from "../../src/base/ports.js";
import { NO_PIN } from "../gpio.js";
import { unmeasuredBattery } from "./absent.js";
import { claims, type Driver } from "./driver.js";

/** The pin voltage at which a calibrated reading reaches its maximum. */
export const ANALOG_FULL_SCALE_MV = 2_450;

/** The battery's voltage through a resistor divider. */
export const BATTERY = Object.freeze<Driver<Battery>>({
  pins: (wiring) => (wiring.batteryPin === NO_PIN ? [] : claims("Battery divider", [["batteryPin", "analog", "tap"]])),

  open({ Analog }, wiring) {
    if (wiring.batteryPin === NO_PIN) return unmeasuredBattery(wiring);
    const input = new Analog({ pin: wiring.batteryPin });
    const millivoltsPerCount = (ANALOG_FULL_SCALE_MV * wiring.batteryDivider) / ((1 << input.resolution) - 1);
    let counts = 0;
    return {
      readMillivolts() {
        counts = input.read() ?? counts;
        return (counts * millivoltsPerCount + 0.5) | 0;
      },
    };
  },
});
