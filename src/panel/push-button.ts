import type { Input } from "../base/ports.js";

const DEBOUNCE_MS = 60;
const RELEASED_MIN_MS = 300;
const PRESSED_MAX_MS = 3_000;

/**
 * A press counts as the button is let go, and only if the button was seen released first and was not held for long. So a
 * button that is stuck, taped down or shorted does nothing, and neither does its coming free.
 */
export class PushButton {
  private down = false;
  private armed = false;
  /** How long `down` has held, and how long the contact has disagreed with it. */
  private steadyMs = 0;
  private changedMs = 0;

  constructor(private readonly contact: Input) {}

  /** Discards a press that has begun. */
  disarm(): void {
    this.armed = false;
    this.steadyMs = 0;
  }

  /** One control cycle. True once for each press. */
  update(periodMs: number): boolean {
    if (this.steadyMs <= PRESSED_MAX_MS) this.steadyMs += periodMs;
    this.changedMs = this.contact.read() === this.down ? 0 : this.changedMs + periodMs;
    if (this.changedMs < DEBOUNCE_MS) return false;
    const pressed = this.armed && this.steadyMs <= PRESSED_MAX_MS;
    this.down = !this.down;
    this.armed = this.down && this.steadyMs >= RELEASED_MIN_MS;
    this.steadyMs = this.changedMs = 0;
    return pressed;
  }
}
