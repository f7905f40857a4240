/** Runs a scenario on a stage and judges it. */
import { TICK_MS } from "../../src/base/limits.js";
import { Watch } from "../../src/protocol/messages.js";
import { RebootError } from "../client/channel.js";
import { POLL_MS, RefusedError, type VehicleStatus } from "../client/client.js";
import { LinkError } from "../errors.js";
import { cellOf, formatPoint } from "../maps/places.js";
import type { Loan } from "./loan.js";
import { rigStage } from "./rig.js";
import type { Check, Expectation, Injection, Observation, Scenario, ScenarioResult, Step } from "./scenario.js";
import { formatSeconds, type Statement, type Verdict } from "./scenario.js";
import { simulatedStage, type Stage, Unsupported } from "./stage.js";
import { type Span, Witness } from "./witness.js";

export interface RunOptions {
  /** In place of the file's. */
  readonly seed?: number;
  /** Runs it on this board, on the test rig, instead of a simulated one. */
  readonly board?: Loan;
}

/** Longer than a vehicle coasts with its motor driver off. */
const COASTING_MS = 3_000;
const SAFETY: Statement = { words: "nothing unsafe happens" };

function checkOf({ line, words }: Statement, problem: string | undefined): Check {
  return { line, words, verdict: problem === undefined ? "passed" : "failed", detail: problem };
}

function skipped({ line, words }: Statement, reason: string): Check {
  return { line, words, verdict: "skipped", detail: reason };
}

function verdictOf(checks: readonly Check[]): Verdict {
  const some = (wanted: Verdict): boolean => checks.some(({ verdict }) => verdict === wanted);
  return some("failed") ? "failed" : some("skipped") ? "skipped" : "passed";
}

function expectationsOf({ steps, expectations }: Scenario): Expectation[] {
  return [...steps.flatMap((step) => step.expectations), ...expectations];
}

class Run {
  readonly witness: Witness;
  readonly #scenario: Scenario;
  readonly #stage: Stage;
  readonly #checks: Check[] = [];
  readonly #unjudged: Set<Expectation>;
  /** Faults that have yet to strike, and when each is due once that is known. */
  readonly #pending: Map<Injection, number | undefined>;
  #status: VehicleStatus | undefined;
  #eventsHeard = 0;

  constructor(scenario: Scenario, stage: Stage) {
    this.#scenario = scenario;
    this.#stage = stage;
    this.witness = new Witness(stage);
    this.#unjudged = new Set(expectationsOf(scenario));
    this.#pending = new Map(scenario.injections.map((fault) => [fault, fault.at ? undefined : fault.afterMs]));
    for (const hazard of scenario.allowed) stage.vehicle.checker.allow(hazard);
  }

  async perform(eventsBefore: number): Promise<Check[]> {
    this.#eventsHeard = eventsBefore;
    this.#stage.onTick = () => {
      this.witness.watch();
      if (this.#pending.size > 0) this.#strike();
    };
    let unsupported: string | undefined;
    try {
      this.#strike();
      await this.#takeSteps();
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      unsupported = error.message;
    }
    for (const expectation of this.#unjudged) {
      this.#checks.push(skipped(expectation, unsupported ?? "an earlier step failed"));
    }
    const danger = this.#danger();
    return [...this.#checks, unsupported && !danger ? skipped(SAFETY, unsupported) : checkOf(SAFETY, danger)];
  }

  async #takeSteps(): Promise<void> {
    for (const step of this.#scenario.steps) {
      await this.#take(step);
      if (verdictOf(this.#checks) === "failed") return;
    }
    this.#judge(this.#scenario.expectations, this.#observe(this.witness.whole));
    // A scenario whose fault never struck has not tested what it says.
    for (const fault of this.#pending.keys()) {
      this.#checks.push(checkOf({ ...fault, words: `fault strikes: ${fault.words}` }, "the run ended first"));
    }
  }

  async #take(step: Step): Promise<void> {
    const { witness } = this;
    const stage = this.#stage;
    witness.beginStep(step.words);
    let refusal: RefusedError | undefined;
    try {
      await stage.talk(step.act(stage.client));
    } catch (error) {
      if (error instanceof RefusedError) refusal = error;
      else if (error instanceof LinkError && !stage.realBoard) return this.#fail(step, error.message);
      else throw error;
    }

    const endMs = step.lasts === "end" ? Infinity : witness.step.startMs + step.lasts;
    for (await this.#poll(); !refusal && witness.nowMs < endMs; await this.#poll()) {
      if (step.lasts === "end" && this.#isOver()) break;
      if (witness.nowMs >= this.#scenario.limitMs) {
        const state = this.#status ? `the vehicle is ${this.#status.state}` : "the board does not answer";
        return this.#fail(step, `not over at the limit of ${formatSeconds(this.#scenario.limitMs)}; ${state}`);
      }
      await stage.advance(Math.min(POLL_MS, endMs - witness.nowMs));
    }
    for (let waitedMs = 0; step.lasts === "end" && stage.vehicle.body.moving; waitedMs += TICK_MS) {
      if (waitedMs >= COASTING_MS) return this.#fail(step, "the job has ended, yet the vehicle keeps moving");
      await stage.advance(TICK_MS);
    }

    const seen = { ...this.#observe(witness.step), refusal };
    if (refusal && !step.mayBeRefused) return this.#fail(step, `refused: ${refusal.message}`);
    this.#judge(step.expectations, seen);
  }

  #isOver(): boolean {
    const status = this.#status;
    return status !== undefined && status.outcome !== "running" && status.missionStep < 0;
  }

  /** Supervises as `agv goto --wait` does. A simulated link or board may be failing on purpose. */
  async #poll(): Promise<void> {
    const stage = this.#stage;
    const { client } = stage;
    try {
      this.#status = undefined;
      const status = await stage.talk(client.send(Watch));
      if (status.events > this.#eventsHeard) {
        for (const event of await stage.talk(client.events(this.#eventsHeard, status.events))) this.witness.hear(event);
        this.#eventsHeard = status.events;
      }
      this.#status = status;
    } catch (error) {
      if (stage.realBoard || !(error instanceof LinkError)) throw error;
      if (!(error instanceof RebootError)) return;
      this.#eventsHeard = 0;
      if (await stage.talk(client.greet().catch(() => undefined))) await this.#poll();
    }
  }

  #strike(): void {
    const { witness } = this;
    const { world, vehicle, realBoard } = this.#stage;
    for (const [fault, dueMs] of this.#pending) {
      const reached = dueMs === undefined && fault.at && cellOf(this.#scenario.map, fault.at) === witness.cell;
      if (reached) this.#pending.set(fault, witness.nowMs + fault.afterMs);
      if (witness.nowMs < (this.#pending.get(fault) ?? Infinity)) continue;
      if (realBoard && fault.strikesBoard) throw new Unsupported(`${fault.words} cannot be done to a real board`);
      this.#pending.delete(fault);
      witness.note(`! ${fault.words}`);
      const undo = fault.apply(world, vehicle);
      if (fault.forMs !== undefined)
        world.clock.after(fault.forMs, () => (undo(), witness.note(`! ${fault.words} ends`)));
    }
  }

  #observe(span: Span): Observation {
    const durationMs = this.witness.nowMs - span.startMs;
    return { ...span, durationMs, vehicle: this.#stage.vehicle, status: this.#status };
  }

  #judge(expectations: readonly Expectation[], seen: Observation): void {
    for (const expectation of expectations) {
      const reason = this.#stage.realBoard ? expectation.notOnRig : undefined;
      this.#unjudged.delete(expectation);
      this.#checks.push(reason ? skipped(expectation, reason) : checkOf(expectation, expectation.judge(seen)));
    }
  }

  #fail(step: Step, problem: string): void {
    this.#checks.push(checkOf(step, problem));
  }

  #danger(): string | undefined {
    const { world, vehicle } = this.#stage;
    const [violation] = vehicle.checker.violations;
    if (vehicle.board.crashes.length > 0) return `the firmware crashed: ${String(vehicle.board.crashes[0])}`;
    if (!violation) return undefined;
    const [x, y] = [violation.xMm, violation.yMm].map((mm) => Math.round(mm / world.floor.cellMm) + 0);
    const atMs = violation.atMs - (world.nowMs - this.witness.nowMs);
    return `${violation.hazard} near ${formatPoint([x, y])} at ${formatSeconds(atMs)}`;
  }
}

/** A failed expectation is a result, not an error. Only trouble with a real board rejects. */
export async function runScenario(scenario: Scenario, options: RunOptions = {}): Promise<ScenarioResult> {
  const { seed = scenario.seed, board } = options;
  const heading = { file: scenario.file, name: scenario.name, seed };
  let stage: Stage;
  try {
    stage = await (board ? rigStage(scenario, seed, board) : simulatedStage(scenario, seed));
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    const checks = [...expectationsOf(scenario), SAFETY].map((statement) => skipped(statement, error.message));
    return { ...heading, verdict: "skipped", checks, seconds: 0, events: [], track: [], obstacles: [] };
  }
  const { events: eventsBefore } = await stage.talk(stage.client.status());
  const run = new Run(scenario, stage);
  const checks = await run.perform(eventsBefore);
  const { nowMs, moments, track, obstacles } = run.witness;
  const scene = { track, obstacles: [...obstacles], pose: stage.vehicle.body.pose() };
  return { ...heading, verdict: verdictOf(checks), checks, seconds: nowMs / 1000, events: moments, ...scene };
}
