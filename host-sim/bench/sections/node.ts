import { largeFloors } from "../floors.js";
import { NODE_TRACK } from "../measure-node.js";
import { EIGHT_MOVE_PEERS, race } from "../race.js";
import type { Section } from "../report.js";
import { plainTrial } from "../trials.js";

export const run: Section = async (report, options) => {
  const trials = (await largeFloors(options)).map((floor) => plainTrial(floor, 8));
  const budget = { meanRatio: 5, meanRatioWithoutIndex: 5 };
  await race(report, { title: "Node, large maps", track: NODE_TRACK, trials, peers: EIGHT_MOVE_PEERS, ...budget });
};
