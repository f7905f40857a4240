import type { VehicleSettings } from "../settings/vehicle-settings.js";

/** About a second's memory, so that the sag of a motor starting is not taken for a flat battery. */
const SMOOTHING = 0.02;
const STEADY_MV = 5;

export class BatteryGauge {
  millivolts = 0;
  low = false;
  critical = false;
  /** What an effort must be multiplied by to give the speed that it would at the nominal voltage. */
  effortScale = 1;
  readonly #settings: VehicleSettings;
  /** The figures above follow once the voltage has moved out of this range. */
  #steadyFromMv = 0;
  #steadyToMv = -1;

  constructor(settings: VehicleSettings) {
    this.#settings = settings;
  }

  get full(): boolean {
    return this.millivolts >= this.#settings.batteryFullMv;
  }

  update(readingMv: number): void {
    const millivolts = (this.millivolts += (readingMv - this.millivolts) * SMOOTHING);
    if (millivolts >= this.#steadyFromMv && millivolts <= this.#steadyToMv) return;
    const { batteryLowMv, batteryCriticalMv, batteryNominalMv } = this.#settings;
    this.#steadyFromMv = millivolts - STEADY_MV;
    this.#steadyToMv = millivolts + STEADY_MV;
    this.low = millivolts < batteryLowMv;
    this.critical = millivolts < batteryCriticalMv;
    // A reading this low is a missing divider rather than a battery.
    this.effortScale = millivolts + millivolts < batteryNominalMv ? 1 : batteryNominalMv / millivolts;
  }
}
