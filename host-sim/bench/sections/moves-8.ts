import { boardFloors } from "../floors.js";
import { XS_TRACK, XS_TRACK_WITHOUT_INDEX } from "../measure-xs.js";
import { EIGHT_MOVE_PEERS, race } from "../race.js";
import type { Section } from "../report.js";
import { plainTrial } from "../trials.js";

export const run: Section = async (report, options) => {
  const trials = (await boardFloors(options)).map((floor) => plainTrial(floor, 8));
  const field = { trials, peers: EIGHT_MOVE_PEERS };
  await race(report, { ...field, title: "8 moves", track: XS_TRACK, meanRatio: 30, worstRatio: 8 });
  await race(report, { ...field, title: "8 moves, no index", track: XS_TRACK_WITHOUT_INDEX, meanRatio: 3 });
};
