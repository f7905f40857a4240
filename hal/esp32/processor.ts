import getResetReason from "resetReason";
import { ResetReason, type Processor } from "../../src/base/ports.js";

/** The XS compiler binds this to a C function. */
declare function native(name: string): () => void;

/** By `esp_reset_reason_t`. The ESP32 reports its EN pin as power-on. */
const RESET_REASONS = Object.freeze([
  ResetReason.Unknown,
  ResetReason.PowerOn,
  ResetReason.PowerOn, // External pin.
  ResetReason.Software,
  ResetReason.Panic,
  ResetReason.Watchdog, // Interrupt watchdog.
  ResetReason.Watchdog, // Task watchdog.
  ResetReason.Watchdog, // Any other.
  ResetReason.Unknown, // Deep sleep.
  ResetReason.Brownout,
]);

export function esp32Processor(): Processor {
  return {
    // On the ESP32, Math.random() reads the hardware generator, so it does not repeat after a reset.
    bootId: 1 + Math.floor(Math.random() * 0x7fffffff),
    resetReason: RESET_REASONS[getResetReason().reason] ?? ResetReason.Unknown,
    restart() {
      native("xs_agv_restart").call(this);
    },
  };
}
