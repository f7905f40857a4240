import { JobError } from "../errors.js";
import type { PeerName } from "./contenders/peers.js";
import { judgeOf } from "./judge.js";
import type { Report } from "./report.js";
import type { Measurement, Task } from "./task.js";
import type { Trial } from "./trials.js";

/** An engine on which contenders are measured. */
export interface Track {
  readonly unit: string;
  format(perQuery: number): string;
  planner(task: Task): Promise<Measurement>;
  peers(names: readonly PeerName[], task: Task): Promise<Measurement[]>;
}

export interface Race {
  readonly title: string;
  readonly track: Track;
  readonly trials: readonly Trial[];
  readonly peers: readonly PeerName[];
  /** How many times faster than the best optimal peer our planner is to be, as a geometric mean over the maps. */
  readonly meanRatio: number;
  readonly worstRatio?: number;
}

export const EIGHT_MOVE_PEERS: readonly PeerName[] = [
  "PathFinding.js A*",
  "PathFinding.js JPS",
  "ngraph.path NBA*",
  "easystarjs",
];

const formatRatio = (ratio: number): string => `${(Math.floor(ratio * 10) / 10).toFixed(1)}x`;

/** Prints a row for each trial, and gives the verdict on the budget. */
export async function race(report: Report, { title, track, trials, peers, ...budget }: Race): Promise<void> {
  const rows: string[][] = [];
  const ratios: number[] = [];
  for (const { name, ours, theirs } of trials.filter((trial) => trial.ours.queries.length > 0)) {
    const judge = judgeOf(theirs);
    const planner = await track.planner(ours);
    if (!judge.isOptimal(planner.routes)) throw new JobError(`${title}: a route of ours on ${name} is not optimal`);

    let best = Infinity;
    const figures = (await track.peers(peers, theirs)).map(({ perQuery, routes }) => {
      if (!judge.isOptimalForPeer(routes)) return `(${track.format(perQuery)})`;
      best = Math.min(best, perQuery);
      return track.format(perQuery);
    });
    const ratio = best / planner.perQuery;
    if (best < Infinity) ratios.push(ratio);
    rows.push([name, ...figures, track.format(planner.perQuery), best < Infinity ? formatRatio(ratio) : "none"]);
  }
  if (rows.length > 0) {
    const note = rows.some((row) => row.some((cell) => cell.startsWith("("))) ? " In brackets: not optimal." : "";
    report.table(`${title}: ${track.unit} a query.${note}`, ["Map", ...peers, "xs-agv", "Ratio"], rows);
  }
  if (ratios.length === 0) return report.unmeasured(title, rows.length > 0 ? "no peer was optimal" : "no map suits it");

  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  report.budget(title, `${budget.meanRatio}x`, formatRatio(mean), mean >= budget.meanRatio);
  if (budget.worstRatio === undefined) return;
  const worst = Math.min(...ratios);
  report.budget(`${title}, worst map`, `${budget.worstRatio}x`, formatRatio(worst), worst >= budget.worstRatio);
}
