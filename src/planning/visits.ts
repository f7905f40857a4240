import { NO_CELL } from "../map/grid.js";
import { Link } from "./labels.js";
import type { Search } from "./search.js";

/** What a search knows of one state. */
export interface Visit {
  readonly cell: number;
  readonly open: boolean;
  readonly cost: number;
  /** NO_CELL at the start. */
  readonly parent: number;
}

/** Every state reached so far. It is read from the labels, so a search pays nothing for being watched. */
export function visitsOf({ labels, steps, headingBits, jumping, start }: Search): Visit[] {
  const visits: Visit[] = [];
  for (let state = 0; state < labels.stateCount; state++) {
    if (labels.values[state] >= labels.end) continue;
    const label = labels.values[state] - labels.base;
    const cell = state >> headingBits;
    const step = steps[label & (jumping ? Link.JumpDirectionMask : Link.DirectionMask)];
    const length = jumping ? (label & Link.MoveMask) >> Link.JumpShift : 1;
    const parent = cell === start ? NO_CELL : cell - step.stride * length;
    visits.push({ cell, open: labels.isOpen(state), cost: Math.floor(label / Link.Unit), parent });
  }
  return visits;
}
