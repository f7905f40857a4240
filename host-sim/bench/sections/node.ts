import { largeFloors } from "../floors.js";
import { NODE_TRACK } from "../measure-node.js";
import { EIGHT_MOVE_PEERS, race } from "../race.js";
import type { Section } from "../report.js";
import { plainTrial } from "../trials.js";

export const run: Section = async (report, options) => {
  const trials = (await largeFloors(options)).map((floor) => plainTrial(floor, 8));
  const title = "Node, large maps";
  await race(report, { title, track: NODE_TRACK, trials, peers: EIGHT_MOVE_PEERS, meanRatio: 5 });
};
