import type { Time } from "../clock.js";
import type { Floor } from "../floor/floor.js";
import type { Disc } from "../floor/frame.js";
import type { Body } from "./body.js";

/** What a vehicle can sense or hit. */
export interface Surroundings extends Time {
  readonly floor: Floor;
  readonly obstacles: readonly Disc[];
  /** Its own among them. */
  readonly bodies: readonly Body[];
}
