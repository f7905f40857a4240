/** Options and arguments that several commands take. */
import { InvalidArgumentError, Option } from "commander";
import { HEADING_NAMES, type HeadingName } from "../../src/map/directions.js";
import { InputError, JobError } from "../errors.js";
import type { FloorMap, Point } from "../maps/floor-map.js";
import { cellOf, formatPoint, parseHeading, parsePoint, resolvePlace } from "../maps/places.js";

export function refuse(remedy: string): never {
  throw new InvalidArgumentError(remedy);
}

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = max === Number.MAX_SAFE_INTEGER ? `from ${min} up` : `from ${min} to ${max}`;
  return (text) =>
    /^\d+$/.test(text) && +text >= min && +text <= max ? +text : refuse(`Use a whole number ${range}.`);
}

export function positiveNumber(text: string): number {
  return Number(text) > 0 && Number.isFinite(Number(text)) ? Number(text) : refuse("Use a number above 0.");
}

export function heading(text: string): HeadingName {
  return parseHeading(text) ?? refuse(`Use one of ${HEADING_NAMES.join(", ")}.`);
}

export function cell(text: string): Point {
  const point = parsePoint(text) ?? refuse("Give a cell as X,Y: the column, then the row from the top.");
  return point.every((coordinate = 0) => coordinate >= 0) ? point : refuse("It is off the map: cells count from 0,0.");
}

export function headingOption(help = "which way the vehicle faces"): Option {
  return new Option("--heading <direction>", `${help}: ${HEADING_NAMES.join(", ")}`).argParser(heading).default("E");
}

export function seedOption(): Option {
  const option = new Option("--seed <number>", "the same seed gives the same run");
  return option.argParser(wholeNumber(0, 2 ** 32 - 1)).default(1);
}

/** The free cell that an option names, or else the one that the map marks for it. */
export function freePlace(map: FloorMap, flag: string, text: string | undefined, marked?: Point): Point {
  const place = text === undefined ? marked : resolvePlace(map, text);
  if (!place) throw new InputError(`the map marks no cell for ${flag}; give ${flag} X,Y`);
  if (map.weights[cellOf(map, place)] === 0)
    throw new JobError(`${flag} ${formatPoint(place)} is blocked; choose a free cell`);
  return place;
}
