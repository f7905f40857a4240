/** What the SDK has and its typings lack. */

declare module "resetReason" {
  /** `reason` is ESP-IDF's `esp_reset_reason_t`. */
  export default function getResetReason(): { reason: number };
}
