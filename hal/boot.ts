import type { Chassis, SerialLine } from "../src/base/ports.js";
import { decodeSettings } from "../src/settings/stored.js";
import { StoreState, type Store } from "../src/storage/store.js";
import { openChassis } from "./chassis.js";
import { checkSettings } from "./check-settings.js";
import { inertChassis } from "./drivers/absent.js";
import { openUsb, RADIO } from "./drivers/uart.js";
import type { Platform } from "./io.js";
import { DEFAULT_SETTINGS, SETTINGS, type Settings } from "./wiring.js";

type StoredSettings = Pick<Store, "state" | "contents">;

export interface Hardware {
  readonly settings: Settings;
  readonly chassis: Chassis;
  /** USB, then the radio if there is one. */
  readonly lines: SerialLine[];
  readonly safeMode: boolean;
}

/** Opens the parts that the stored settings name. If those cannot be trusted, it opens USB alone. */
export function openHardware(platform: Platform, stored: StoredSettings): Hardware {
  const configured = openConfigured(platform, stored);
  const usb = openUsb(platform);
  return configured
    ? { ...configured, lines: [usb, ...configured.lines], safeMode: false }
    : { settings: DEFAULT_SETTINGS, chassis: inertChassis(DEFAULT_SETTINGS), lines: [usb], safeMode: true };
}

function openConfigured(platform: Platform, stored: StoredSettings): Omit<Hardware, "safeMode"> | undefined {
  try {
    const bytes = stored.contents();
    // The defaults would be wrong here: the vehicle may be wired in another way.
    if (stored.state === StoreState.Damaged) return undefined;
    const settings = bytes ? decodeSettings(SETTINGS, bytes) : DEFAULT_SETTINGS;
    if (checkSettings(settings).length > 0) return undefined;
    return { settings, chassis: openChassis(platform, settings), lines: RADIO.open(platform, settings) };
  } catch {
    // The host finds the reason by running the same checks on the stored bytes.
    return undefined;
  }
}
