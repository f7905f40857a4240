import type { LineSensors } from "../../src/base/ports.js";
import { claims, type Driver } from "./driver.js";
import { LineArray, openRawAnalog, type LineChannel } from "./line-array.js";

/** Gray code: from one channel to the next only one select pin changes. */
const CHANNEL_ORDER = Object.freeze([0, 1, 3, 2, 6, 7, 5, 4]);

/** Analog sensors on channels Y0 upwards of a 74HC4051. Four or fewer need no S2, which is then tied low. */
export const MULTIPLEXED_LINE = Object.freeze<Driver<LineSensors>>({
  pins: (wiring) =>
    claims("74HC4051", [
      ["linePin1", "analog", "Z"],
      ["lineSelectPin0", "select", "S0"],
      ["lineSelectPin1", "select", "S1"],
      ["lineSelectPin2", "select", "S2"],
    ]).slice(0, wiring.lineSensorCount > 4 ? 4 : 3),

  open(platform, wiring) {
    const { Digital } = platform;
    const [commonPin, ...selectPins] = this.pins(wiring).map(({ key }) => wiring[key]);
    const common = openRawAnalog(platform, commonPin);
    const [s0, s1, s2] = selectPins.map((pin) => new Digital({ pin, mode: Digital.Output, initialValue: 0 }));
    let selected = 0;

    const sensors = CHANNEL_ORDER.filter((sensor) => sensor < wiring.lineSensorCount);
    const channels = sensors.map((sensor): LineChannel => ({
      // The switch settles in well under the microseconds that the interpreter takes to start the conversion.
      read() {
        const changed = selected ^ sensor;
        if (changed & 1) s0.write(sensor & 1);
        if (changed & 2) s1.write((sensor >> 1) & 1);
        if (changed & 4) s2.write(sensor >> 2);
        selected = sensor;
        return common.read();
      },
    }));
    return new LineArray(wiring, channels, sensors);
  },
});
