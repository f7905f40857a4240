import type { BatteryGauge } from "./battery-gauge.js";
import { Fault } from "./faults.js";
import type { Senses } from "./senses.js";

/** Knows the faults that last as long as their cause does, and so cannot be cleared until it has gone. */
export class Guard {
  readonly #senses: Senses;
  readonly #battery: BatteryGauge;
  readonly #safeMode: boolean;

  constructor(senses: Senses, battery: BatteryGauge, safeMode: boolean) {
    this.#senses = senses;
    this.#battery = battery;
    this.#safeMode = safeMode;
  }

  standingFault(needsTagReader: boolean): Fault {
    const senses = this.#senses;
    if (this.#safeMode) return Fault.Settings;
    if (senses.emergencyStop) return Fault.EmergencyStop;
    if (this.#battery.critical) return Fault.Battery;
    return needsTagReader && senses.tagReaderDead ? Fault.Reader : Fault.None;
  }
}
