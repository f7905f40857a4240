/** The board's clock is a signed 32-bit count of milliseconds, so times are only ever compared through this. */
export function elapsedMs(sinceMs: number, nowMs: number): number {
  return (nowMs - sinceMs) | 0;
}
