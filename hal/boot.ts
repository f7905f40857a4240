import type { Chassis, SerialLine } from "../src/base/ports.js";
import { decodeSettings } from "../src/settings/stored.js";
import { openChassis } from "./chassis.js";
import { checkSettings } from "./check-settings.js";
import { inertChassis } from "./drivers/absent.js";
import { openUsb, RADIO } from "./drivers/uart.js";
import type { Platform } from "./io.js";
import { DEFAULT_SETTINGS, SETTINGS, type Settings } from "./wiring.js";

export interface Hardware {
  readonly settings: Settings;
  readonly chassis: Chassis;
  /** USB, then the radio if there is one. */
  readonly lines: SerialLine[];
  readonly safeMode: boolean;
}

/** Opens the parts that the stored settings name. If those cannot be trusted, it opens USB alone. */
export function openHardware(platform: Platform, stored: Uint8Array | undefined): Hardware {
  const configured = openConfigured(platform, stored);
  const usb = openUsb(platform);
  return configured
    ? { ...configured, lines: [usb, ...configured.lines], safeMode: false }
    : { settings: DEFAULT_SETTINGS, chassis: inertChassis(DEFAULT_SETTINGS), lines: [usb], safeMode: true };
}

function openConfigured(platform: Platform, stored: Uint8Array | undefined): Omit<Hardware, "safeMode"> | undefined {
  try {
    const settings = stored ? decodeSettings(SETTINGS, stored) : DEFAULT_SETTINGS;
    if (checkSettings(settings).length > 0) return undefined;
    return { settings, chassis: openChassis(platform, settings), lines: RADIO.open(platform, settings) };
  } catch {
    // The host finds the reason by running the same checks on the stored bytes.
    return undefined;
  }
}
