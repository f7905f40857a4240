import { TICK_MS } from "../../../src/base/limits.js";
import type { Faults } from "../faults.js";
import type { Hardware } from "../hardware.js";
import { clamp } from "../series.js";

/** The resting voltage of two lithium cells at each level of charge. Other packs scale with their nominal voltage. */
const CURVE_CHARGE = [0, 0.05, 0.15, 0.5, 0.85, 1];
const CURVE_MV = [6000, 6600, 7000, 7400, 7900, 8400];
const CURVE_NOMINAL_MV = 7400;
const CHARGER_AMPS = 2;

function interpolate(from: readonly number[], to: readonly number[], value: number): number {
  let upper = 1;
  while (upper < from.length - 1 && value > from[upper]) upper++;
  const share = clamp((value - from[upper - 1]) / (from[upper] - from[upper - 1]), 0, 1);
  return to[upper - 1] + share * (to[upper] - to[upper - 1]);
}

export class Battery {
  /** From 0 to 1. At 0 the pack's protection switches it off. */
  charge = 0;
  charging = false;
  #amps = 0;
  readonly #scale: number;
  readonly #chargePerAmpStep: number;
  readonly #faults: Faults;

  constructor(hardware: Hardware, faults: Faults) {
    this.charge = hardware.batteryCharge;
    this.#scale = hardware.batteryNominalMv / CURVE_NOMINAL_MV;
    this.#chargePerAmpStep = TICK_MS / (hardware.batteryMah * 3600);
    this.#faults = faults;
  }

  /** At the terminals, under the present load. */
  get millivolts(): number {
    if (this.charge <= 0) return 0;
    const restingMv = interpolate(CURVE_CHARGE, CURVE_MV, this.charge) * this.#scale;
    return Math.max(restingMv - this.#amps * this.#faults.batteryOhms * 1000, 0);
  }

  /** Sets the charge to that of a pack that rests at this voltage. */
  setRestingMv(millivolts: number): void {
    this.charge = interpolate(CURVE_MV, CURVE_CHARGE, millivolts / this.#scale);
  }

  step(loadAmps: number, onCharger: boolean): void {
    this.charging = onCharger;
    // The charger carries the load. The current is smoothed, as the sag feeds back into it a step later.
    this.#amps += ((onCharger ? 0 : loadAmps) - this.#amps) / 2;
    const netAmps = onCharger ? CHARGER_AMPS : -loadAmps * this.#faults.batteryDrain;
    this.charge = clamp(this.charge + netAmps * this.#chargePerAmpStep, 0, 1);
  }
}
