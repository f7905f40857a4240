import { CellBits, type Grid } from "../map/grid.js";
import { type Closures, Mark } from "./closures.js";
import { Jump } from "./route-index.js";
import type { Step } from "./steps.js";

/** Longer scans cost as much in open halls as they save in aisles. */
export const SCAN_MAX = 16;

/** Finds a straight jump without the index, in the index's own form. It also stops near a closure, and at `limit`. */
export function scan(
  cells: Grid["cells"],
  marks: Closures["marks"] | undefined,
  cell: number,
  step: Step,
  limit: number,
): number {
  const stride = step.stride;
  const sides = step.sides << CellBits.ExitsShift;
  const ahead = step.bit << CellBits.ExitsShift;
  let before = cells[cell];
  let length = 1;
  for (let exits: number; length < limit; length++) {
    exits = cells[(cell += stride)];
    if (exits & ~before & sides || (marks && marks[cell] & Mark.Disturbed)) break;
    if (!(exits & ahead)) return Jump.DeadEnd + length;
    before = exits;
  }
  return length;
}
