import { LINE_LEVEL_MAX, type LineSensors } from "../../src/base/ports.js";
import type { Driver } from "./driver.js";
import { LineArray, sensorPins, type LineChannel } from "./line-array.js";

/** Reflectance sensors with a comparator each, such as most TCRT5000 boards. */
export const DIGITAL_LINE = Object.freeze<Driver<LineSensors>>({
  pins: (wiring) => sensorPins(wiring, "input"),
  open({ Digital }, wiring) {
    const channels = this.pins(wiring).map(({ key }): LineChannel => {
      const input = new Digital({ pin: wiring[key], mode: Digital.Input });
      return { read: () => input.read() * LINE_LEVEL_MAX };
    });
    return new LineArray(wiring, channels);
  },
});
