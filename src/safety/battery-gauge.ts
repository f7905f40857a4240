import type { VehicleSettings } from "../settings/vehicle-settings.js";

/** About a second's memory, so that the sag of a motor starting is not taken for a flat battery. */
const SMOOTHING = 0.01;

export class BatteryGauge {
  millivolts = 0;
  readonly #settings: VehicleSettings;

  constructor(settings: VehicleSettings) {
    this.#settings = settings;
  }

  update(readingMv: number): void {
    this.millivolts += (readingMv - this.millivolts) * SMOOTHING;
  }

  get full(): boolean {
    return this.millivolts >= this.#settings.batteryFullMv;
  }

  get low(): boolean {
    return this.millivolts < this.#settings.batteryLowMv;
  }

  get critical(): boolean {
    return this.millivolts < this.#settings.batteryCriticalMv;
  }

  /** What an effort must be multiplied by to give the speed that it would at the nominal voltage. */
  get effortScale(): number {
    const nominalMv = this.#settings.batteryNominalMv;
    const millivolts = this.millivolts;
    // A reading this low is a missing divider rather than a battery.
    return millivolts + millivolts < nominalMv ? 1 : nominalMv / millivolts;
  }
}
