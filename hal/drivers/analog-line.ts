import type { LineSensors } from "../../src/base/ports.js";
import type { Driver } from "./driver.js";
import { LineArray, openRawAnalog, sensorPins } from "./line-array.js";

/** Reflectance sensors with one analog output each, such as the QTR-8A. */
export const ANALOG_LINE = Object.freeze<Driver<LineSensors>>({
  pins: (wiring) => sensorPins(wiring, "analog"),
  open(platform, wiring) {
    const channels = this.pins(wiring).map(({ key }) => openRawAnalog(platform, wiring[key]));
    return new LineArray(wiring, channels);
  },
});
