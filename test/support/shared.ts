import { existsSync } from "node:fs";
import { join } from "node:path";

const SHARED = join(__dirname, "../../../shared");

/** A path into the folder of public maps and expected costs that may lie beside the checkout. */
export const sharedPath = (...parts: string[]) => join(SHARED, ...parts);

/** Skips with the reason where something is missing, except in CI, where the tests run and fail. */
export function describeIf(present: boolean, missing: string, name: string, body: () => void) {
  if (present || process.env.CI) describe(name, body);
  else describe(name, () => test.skip(`skipped: ${missing}`, () => undefined));
}

export const describeWithShared = (name: string, body: () => void) =>
  describeIf(existsSync(sharedPath("data")), "../shared/data is absent", name, body);
