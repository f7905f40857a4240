import { boardFloors, type Floor } from "../floors.js";
import { XS_TRACK } from "../measure-xs.js";
import { race } from "../race.js";
import type { Section } from "../report.js";
import { closuresTrial, lanesTrial, type Trial, turnsTrial, weightsTrial } from "../trials.js";

const RULES: Record<string, (floor: Floor, seed: number) => Trial | undefined> = {
  Weights: weightsTrial,
  "One-way lanes": lanesTrial,
  "Turn costs": turnsTrial,
  "Closed cells": closuresTrial,
};

export const run: Section = async (report, options) => {
  const floors = await boardFloors(options);
  for (const [title, trialOf] of Object.entries(RULES)) {
    const trials = floors.flatMap((floor) => trialOf(floor, options.seed) ?? []);
    const peers = ["ngraph.path NBA*", "ngraph.path A*"] as const;
    await race(report, { title, track: XS_TRACK, trials, peers, meanRatio: 8 });
  }
};
