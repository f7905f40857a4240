/**
 * All that a search knows of a state is one number, its label: `(base + G) * Unit + link`. Each search has a base
 * below every label of the searches before it, so old labels read as unreached, and need clearing only when the
 * range is used up. On the host a label may pass 32 bits, so it is masked but never shifted.
 */
export const enum Link {
  /** The last move's direction is in the low bits. Above it is a jump's length, or the heading before the move. */
  DirectionMask = 31,
  HeadingShift = 5,
  JumpDirectionMask = 7,
  JumpShift = 3,
  MoveMask = 255,
  /** A landmark has shown that the way to the goal is not over open floor. */
  GoalHidden = 256,
  Open = 512,
  Mask = 1023,
  Bits = 10,
  Unit = 1024,
}
