import { HEADING_COUNT, OPPOSITE } from "../../src/map/directions.js";
import { CellBits, cellCountOf, type Grid, hasExit } from "../../src/map/grid.js";
import { Jump, jumpRecordBytes } from "../../src/planning/route-index.js";
import { makeSteps, SPREAD, type Step } from "../../src/planning/steps.js";

/**
 * A jump ends beside the end of a wall, or for a leading step, where a jump that branches off it leads on. Each is
 * one longer than the jump from the next cell, so one pass against the direction finds them all.
 */
export function writeJumps(grid: Grid, jumps: Uint8Array): void {
  const cellCount = cellCountOf(grid);
  const recordBytes = jumpRecordBytes(grid);
  const { cells, moves } = grid;
  const spacing = HEADING_COUNT / moves;
  const steps = makeSteps(HEADING_COUNT).filter(({ direction }) => direction % spacing === 0);
  for (const step of steps) step.fit(grid);
  const openedAt = (cell: number, { stride, sides }: Step): number =>
    ((cells[cell] & ~cells[cell - stride]) >> CellBits.ExitsShift) & sides;

  for (const step of steps.toSorted((a, b) => b.sides - a.sides)) {
    const slot = step.direction / spacing;
    const [left, right] = [(slot + 1) % moves, (slot + moves - 1) % moves];
    const order = step.stride > 0 ? -1 : 1;
    for (let cell = order > 0 ? 0 : cellCount - 1; cell >= 0 && cell < cellCount; cell += order) {
      let jump: number = Jump.DeadEnd;
      if (hasExit(grid, cell, step.direction)) {
        const next = (cell + step.stride) * recordBytes;
        const stops = step.sides
          ? openedAt(cell + step.stride, step)
          : ~(jumps[next + left] & jumps[next + right]) & Jump.DeadEnd;
        const onward = jumps[next + slot];
        jump = stops ? 1 : (onward & Jump.StepsMask) === Jump.StepsMask ? onward : onward + 1;
      }
      jumps[cell * recordBytes + slot] = jump;
    }
  }

  for (let cell = 0, record = 0; cell < cellCount; cell++, record += recordBytes) {
    let leadOn = 0;
    for (let slot = 0; slot < moves; slot++) if (jumps[record + slot] < Jump.DeadEnd) leadOn |= steps[slot].bit;
    if (leadOn === 0) continue;
    for (const step of steps) {
      if (!hasExit(grid, cell, OPPOSITE[step.direction])) continue;
      jumps[record + step.onwardSlot] |=
        leadOn & (step.onward | (((openedAt(cell, step) * SPREAD) >> 1) & step.forward));
    }
  }
}
