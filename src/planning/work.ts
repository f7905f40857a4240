/** What each piece of a search is charged, in thousands of instructions as measured on 32-bit XS. */
export const enum Work {
  /** One of the units that `Planner.advance` takes. */
  Unit = 10,
  Begin = 70,
  BeginPerGoal = 5,
  /** How many labels are cleared for one. */
  LabelsCleared = 28,
  /** Taking a state and trying its steps: a few jumps, or up to eight single steps. */
  JumpingExpansion = 8,
  Expansion = 20,
  /** Estimating and queuing a successor. */
  Successor = 12,
  /** An estimate for several goals or floors. */
  Estimator = 10,
  /** Sinking a key through a heap of some tens of keys, and of some thousands. */
  JumpingPop = 12,
  Pop = 24,
  Scan = 4,
  Disturbed = 32,
  Link = 8,
  Swap = 10,
}
