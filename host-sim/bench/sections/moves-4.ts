import { boardFloors } from "../floors.js";
import { XS_TRACK } from "../measure-xs.js";
import { race } from "../race.js";
import type { Section } from "../report.js";
import { plainTrial } from "../trials.js";

export const run: Section = async (report, options) => {
  const trials = (await boardFloors(options)).map((floor) => plainTrial(floor, 4));
  await race(report, {
    title: "4 moves",
    track: XS_TRACK,
    trials,
    peers: ["l1-path-finder"],
    meanRatio: 5,
  });
};
