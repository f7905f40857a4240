import { NO_DIRECTION } from "../map/directions.js";
import { NO_CELL } from "../map/grid.js";
import type { Body } from "../motion/body.js";
import { type Planner, SearchStatus } from "../planning/planner.js";
import type { Chart } from "./chart.js";
import { Detours } from "./detours.js";
import { EventKind, type EventLog } from "./event-log.js";
import { type Job, Outcome, State } from "./job.js";
import type { Localiser } from "./localiser.js";
import type { Pilot } from "./pilot.js";

/** A trip gives up after this many waits at obstacles, or after finding every way blocked this often. */
const OBSTACLES_MAX = 24;
const DEAD_ENDS_MAX = 2;
/** Nearer to a centre than this, the vehicle is on the cell and not in a lane. */
const ON_CELL_MM = 24;
const STATIONS_PER_TURN = 8;

const enum Phase {
  Stopping,
  Aiming,
  Planning,
  Driving,
  Charging,
}

const enum Leg {
  /** To the goal, or to a charger first if the battery runs low. */
  GoalOrCharger,
  Goal,
  Charger,
}

/** A drive to a goal on a route that the vehicle plans and replans by itself. */
export class Trip implements Job {
  readonly needsPosition = true;
  readonly detours: Detours;

  readonly #body: Body;
  readonly #chart: Chart;
  readonly #planner: Planner;
  readonly #localiser: Localiser;
  readonly #pilot: Pilot;
  readonly #log: EventLog;
  #phase = Phase.Stopping;
  #leg = Leg.Goal;
  #goal = NO_CELL;
  #facing = NO_DIRECTION;
  #cancelled = false;
  #obstacles = 0;
  #deadEnds = 0;
  #nextStation = 0;

  constructor(body: Body, chart: Chart, planner: Planner, localiser: Localiser, pilot: Pilot, log: EventLog) {
    this.#body = body;
    this.#chart = chart;
    this.#planner = planner;
    this.#localiser = localiser;
    this.#pilot = pilot;
    this.#log = log;
    this.detours = new Detours(planner, chart, body.settings.laneClosedMs);
  }

  get state(): State {
    if (this.#phase <= Phase.Planning) return State.Planning;
    if (this.#phase === Phase.Charging) return State.Charging;
    return this.#pilot.blockedS > 0 ? State.Blocked : State.Driving;
  }

  /** A trip that nobody watches turns aside to a charger when it has to. */
  begin(goal: number, facing: number, mayCharge: boolean): void {
    this.#goal = goal;
    this.#facing = facing;
    this.#leg = mayCharge ? Leg.GoalOrCharger : Leg.Goal;
    this.#cancelled = false;
    this.#obstacles = this.#deadEnds = 0;
    this.#phase = Phase.Stopping;
    this.#log.record(EventKind.Goal, goal, facing);
  }

  /** The route lies in the planner's buffers, so the vehicle comes to a stand before it plans again. */
  replan(): void {
    if (this.#phase !== Phase.Charging) this.#phase = Phase.Stopping;
  }

  cancel(): void {
    this.#cancelled = true;
    if (this.#phase === Phase.Driving) this.#pilot.endAtNextCell();
  }

  update(paused: boolean): Outcome {
    const pilot = this.#pilot;
    if (this.#localiser.corrected) {
      this.#localiser.corrected = false;
      pilot.abort();
      this.replan();
    }
    if (this.#cancelled && pilot.standing) {
      const goesNoFurther = this.#phase !== Phase.Driving || pilot.done || paused || pilot.blockedS > 0;
      if (goesNoFurther) return Outcome.Cancelled;
    }
    switch (this.#phase) {
      case Phase.Stopping:
        pilot.update(true);
        if (pilot.standing) this.#prepare();
        return Outcome.Running;
      case Phase.Aiming:
        this.#prepare();
        return Outcome.Running;
      case Phase.Planning:
        return this.#awaitRoute();
      case Phase.Driving:
        pilot.update(paused);
        return this.#cancelled ? Outcome.Running : this.#watchDrive();
      case Phase.Charging:
        if (!this.#body.battery.full) return Outcome.Running;
        this.#log.record(EventKind.Charged, this.#localiser.cell, this.#body.battery.millivolts);
        this.#leg = Leg.GoalOrCharger;
        this.#phase = Phase.Stopping;
        return Outcome.Running;
    }
  }

  /** Brings the closures up to date and sets the goals, a little in each turn, and then starts the search. */
  #prepare(): void {
    const planner = this.#planner;
    const localiser = this.#localiser;
    const { pose, battery } = this.#body;
    if (this.#phase === Phase.Stopping) {
      if (this.detours.advance(this.#log.nowMs)) return;
      this.#pilot.abort();
      if (this.#isInLane() && !planner.isOpen(localiser.behind, localiser.laneHeading)) localiser.turnBack();
      if (this.#leg === Leg.GoalOrCharger && battery.low) {
        this.#log.record(EventKind.BatteryLow, localiser.cell, battery.millivolts);
        this.#leg = Leg.Charger;
      }
      planner.cancel();
      planner.clearGoals();
      this.#nextStation = 0;
      this.#phase = Phase.Aiming;
    }
    if (this.#leg !== Leg.Charger) planner.addGoal(this.#goal);
    else if (!this.#aimAtChargers()) return;
    const heading = pose.isWithin(ON_CELL_MM) ? pose.heading : pose.headingToCentre();
    this.#chart.search(localiser.cell, heading, this.#leg === Leg.Charger ? NO_DIRECTION : this.#facing);
    this.#phase = Phase.Planning;
  }

  /** True on the way to a cell that has yet to be reached, as opposed to on a cell or on the way back. */
  #isInLane(): boolean {
    const localiser = this.#localiser;
    const outbound = localiser.behind !== NO_CELL && localiser.cell !== localiser.confirmedCell;
    return outbound && !this.#body.pose.isWithin(ON_CELL_MM);
  }

  /** Returns true once every station has been looked at. */
  #aimAtChargers(): boolean {
    const map = this.#chart.map;
    const end = Math.min(this.#nextStation + STATIONS_PER_TURN, map.stationCount);
    for (; this.#nextStation < end; this.#nextStation++) {
      if (map.isCharger(this.#nextStation)) this.#planner.addGoal(map.stationCell(this.#nextStation));
    }
    return end === map.stationCount;
  }

  #facingOfCharger(cell: number): number {
    const map = this.#chart.map;
    for (let station = 0; station < map.stationCount; station++) {
      if (map.stationCell(station) === cell && map.isCharger(station)) return map.stationFacing(station);
    }
    return NO_DIRECTION;
  }

  #awaitRoute(): Outcome {
    const planner = this.#planner;
    if (planner.status === SearchStatus.Searching) return Outcome.Running;
    if (planner.status === SearchStatus.Found) {
      const facing = this.#leg === Leg.Charger ? this.#facingOfCharger(planner.goal) : this.#facing;
      this.#log.record(EventKind.Route, planner.goal, planner.cost, planner.route.length);
      this.#pilot.start(planner.route, planner.route.length, facing);
      this.#phase = Phase.Driving;
      return Outcome.Running;
    }
    if (this.detours.count > 0) {
      // The obstacles that closed every way may have gone since.
      if (this.#deadEnds++ === DEAD_ENDS_MAX) return Outcome.Blocked;
      this.detours.reopenAll();
    } else if (this.#leg === Leg.Charger) this.#leg = Leg.Goal;
    else return Outcome.NoRoute;
    this.#phase = Phase.Stopping;
    return Outcome.Running;
  }

  #watchDrive(): Outcome {
    const pilot = this.#pilot;
    if (pilot.done) {
      if (pilot.reached < pilot.limit) return Outcome.AtLift;
      if (this.#leg !== Leg.Charger) return Outcome.Arrived;
      this.#phase = Phase.Charging;
    } else if (pilot.blockedS > 0) {
      if (pilot.blockedS * 1000 < this.#body.settings.obstacleWaitMs) return Outcome.Running;
      if (this.#obstacles++ === OBSTACLES_MAX) return Outcome.Blocked;
      this.#closeBlockedLane();
      this.replan();
    } else if (this.#leg === Leg.GoalOrCharger && this.#body.battery.low) this.replan();
    return Outcome.Running;
  }

  /** The sensor looks far enough ahead that what it sees may well stand in the lane after this one. */
  #closeBlockedLane(): void {
    const { cell, behind } = this.#localiser;
    const { heading, alongMm } = this.#body.pose;
    const inLane = this.#isInLane();
    const beyond = !inLane || alongMm + this.#pilot.obstacleAheadMm > 0;
    if (beyond) this.detours.closeWithFlanks(cell, heading);
    if (inLane && beyond) this.detours.close(behind, heading);
    if (!beyond) this.detours.closeWithFlanks(behind, heading);
    this.#log.record(EventKind.LaneClosed, inLane ? behind : cell, heading);
  }
}
