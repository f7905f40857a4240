/** What each piece of a search is charged, in thousands of instructions as measured on 32-bit XS. */
export const enum Work {
  /** One of the units that `Planner.advance` takes. */
  Unit = 10,
  Begin = 90,
  BeginPerGoal = 5,
  /** How many labels are cleared for one. */
  LabelsCleared = 28,
  /** Taking a state and trying its steps: about three, or with eight moves and no jumps about five. */
  Expansion = 8,
  EightWayExpansion = 20,
  /** Estimating and queuing a successor, and the extra for an estimate of several goals or floors. */
  Successor = 13,
  Estimator = 9,
  /** Sinking a key through a heap of some tens of keys, and of some thousands. */
  JumpingPop = 14,
  Pop = 24,
  /** A scan also costs one for each cell. */
  Scan = 4,
  Disturbed = 40,
  Link = 7,
  Swap = 11,
}
