import { DEFAULT_SETTINGS, type Settings } from "../../hal/wiring.js";

/** Settings that correct a wiring mistake. The mistakes themselves are faults of the same names. */
type Corrections = `${string}Swapped` | `${string}Reversed`;

/** How the vehicle is really built and wired, which need not be what its settings say. */
export interface Hardware extends Omit<Settings, Corrections> {
  /** The body is a disc centred on the axle. */
  readonly bodyDiameterMm: number;
  /** The line sensors' noise reaches this far either way. */
  readonly lineNoise: number;
  /** How far beyond the body the obstacle sensor sees. */
  readonly obstacleRangeMm: number;
  readonly seesVehicles: boolean;
  /** Off by default, so that tests show what the firmware does unaided. */
  readonly emergencyStopCutsPower: boolean;
  readonly batteryMah: number;
  /** At the start, from 0 to 1. */
  readonly batteryCharge: number;
  /** The MFRC522's version register. Clones have 0x88, 0x89, 0xB2, 0x12 or 0x15. */
  readonly readerVersion: number;
  /** From a reset until the firmware starts. The board is deaf meanwhile. */
  readonly bootMs: number;
}

export const REFERENCE_HARDWARE: Hardware = {
  ...DEFAULT_SETTINGS,
  bodyDiameterMm: 180,
  lineNoise: 60,
  obstacleRangeMm: 150,
  seesVehicles: false,
  emergencyStopCutsPower: false,
  batteryMah: 2200,
  batteryCharge: 0.9,
  readerVersion: 0x92,
  bootMs: 300,
};
