import { boardFloors } from "../floors.js";
import { XS_TRACK } from "../measure-xs.js";
import { EIGHT_MOVE_PEERS, race } from "../race.js";
import type { Section } from "../report.js";
import { plainTrial } from "../trials.js";

export const run: Section = async (report, options) => {
  const trials = (await boardFloors(options)).map((floor) => plainTrial(floor, 8));
  const budget = { meanRatio: 30, worstRatio: 8, meanRatioWithoutIndex: 3 };
  await race(report, { title: "8 moves", track: XS_TRACK, trials, peers: EIGHT_MOVE_PEERS, ...budget });
};
