import type { FloorMap, Rules } from "./floor-map.js";
import { parseMap } from "./parse.js";
import { readText } from "./read-file.js";
import type { ReadOptions } from "./reading.js";
import { withRules } from "./rules.js";

export interface LoadOptions extends ReadOptions, Partial<Rules> {}

export async function loadMap(path: string, options: LoadOptions = {}): Promise<FloorMap> {
  return withRules(parseMap(await readText(path), path, options), options, path);
}
