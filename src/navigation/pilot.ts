import { HEADING_COUNT, NO_DIRECTION, turnBetween } from "../map/directions.js";
import type { Body } from "../motion/body.js";
import { EIGHTH_TURN_RAD } from "../motion/lane-pose.js";
import { Fault } from "../safety/faults.js";
import { EventKind, type EventLog } from "./event-log.js";
import type { Localiser } from "./localiser.js";

/** Near enough to a centre to turn there, and to end a route there. */
const TURNING_RADIUS_MM = 24;
const PARKING_RADIUS_MM = 10;
/** Time for a reader that has just been restarted to read a tag. */
const TAG_WAIT_S = 0.25;
const SECOND_LOOKS_MAX = 2;
/** How far a second look rolls beyond the tag's reach before it turns round. */
const LOOK_BEYOND_MM = 8;
/** An obstacle must have been gone this long before the vehicle moves again. */
const OBSTACLE_GONE_S = 0.3;

/** Cell 0 is the start, and step n leads from cell n to cell n + 1. */
export interface Steps {
  readonly length: number;
  directionAt(step: number): number;
}

const enum Phase {
  Standing,
  Turning,
  Rolling,
}

/** Drives a route as far as it is allowed to: rolls along each straight without slowing, and turns on the spot. */
export class Pilot {
  /** The vehicle may drive as far as this cell of the route, and can always stop within it. */
  limit = 0;
  /** The route's last cell that is confirmed as reached. */
  reached = 0;
  /** Standing on the limit, or before a lift. */
  done = true;
  /** How long an obstacle has been in the way, or 0. */
  blockedS = 0;

  readonly #body: Body;
  readonly #localiser: Localiser;
  readonly #log: EventLog;
  #phase = Phase.Standing;
  #route: Steps;
  #facing = NO_DIRECTION;
  /** The localiser's cell, and the cell where the present roll ends, as places in the route. */
  #at = 0;
  #stopAt = 0;
  #rollHeading = 0;
  #cruiseMmPerS = 0;
  #overshootMm = 0;
  #secondLooks = 0;
  #tagWaitS = 0;
  #obstacleGoneS = OBSTACLE_GONE_S;
  #obstacleSeenAtMm = 0;

  constructor(body: Body, localiser: Localiser, log: EventLog, route: Steps) {
    this.#body = body;
    this.#localiser = localiser;
    this.#log = log;
    this.#route = route;
  }

  get rolling(): boolean {
    return this.#phase === Phase.Rolling;
  }

  get standing(): boolean {
    return this.#phase === Phase.Standing && this.#body.drive.still;
  }

  /** How far ahead the obstacle is, if it was first seen at the limit of the sensor's range. */
  get obstacleAheadMm(): number {
    const { settings, drive } = this.#body;
    return settings.obstacleRangeMm - (drive.odometerMm - this.#obstacleSeenAtMm);
  }

  /** The route starts at the localiser's cell, which the vehicle may have yet to reach. */
  start(route: Steps, limit: number, facing: number): void {
    this.abort();
    this.#route = route;
    this.#facing = facing;
    this.limit = limit;
    this.#at = this.reached = 0;
    this.done = false;
  }

  /** Leaves the motors to the brake. */
  abort(): void {
    this.#phase = Phase.Standing;
    this.blockedS = this.#tagWaitS = this.#secondLooks = 0;
    this.done = true;
  }

  /** Draws the limit in to the first cell at which the vehicle can stop smoothly. */
  endAtNextCell(): void {
    let at = this.#at;
    if (this.rolling) {
      const { pose, mover } = this.#body;
      const laneMm = this.#localiser.laneMm;
      while (at < this.#stopAt && (at - this.#at) * laneMm - pose.alongMm < mover.brakingMm) at++;
    }
    this.limit = this.#stopAt = at;
    this.#facing = NO_DIRECTION;
  }

  /** With `hold` it slows to a stand wherever it is, and waits. */
  update(hold: boolean): void {
    const { senses, drive, mover } = this.#body;
    if (senses.obstacle) {
      if (this.#obstacleGoneS > 0) this.#obstacleSeenAtMm = drive.odometerMm;
      this.#obstacleGoneS = 0;
    } else if (this.#obstacleGoneS < OBSTACLE_GONE_S) this.#obstacleGoneS += drive.periodS;
    switch (this.#phase) {
      case Phase.Rolling:
        return this.#roll(hold || senses.obstacle);
      case Phase.Turning:
        if (mover.turn()) this.#phase = Phase.Standing;
        return;
      case Phase.Standing:
        if (drive.still && !hold) this.#decide();
    }
  }

  #roll(hold: boolean): void {
    const { pose, mover } = this.#body;
    const localiser = this.#localiser;
    if (pose.heading !== this.#rollHeading) return localiser.lose(Fault.LineLost);
    const looking = this.#overshootMm > 0;
    if (!looking && this.#stopAt < this.limit && this.#route.directionAt(this.#stopAt) === pose.heading) this.#stopAt++;
    let cellsAhead = localiser.mustReadTag ? 0 : this.#stopAt - this.#at;
    if (cellsAhead > 0 && pose.alongMm > localiser.leaveMm) {
      const leaving = localiser.cell;
      localiser.leave();
      if (!localiser.known) return;
      if (localiser.confirmedCell === leaving) this.reached = this.#at;
      this.#at++;
      cellsAhead--;
    }
    const remainingMm = cellsAhead * localiser.laneMm + this.#overshootMm - pose.alongMm;
    if (mover.roll(remainingMm, hold ? 0 : this.#cruiseMmPerS)) this.#phase = Phase.Standing;
  }

  /** Chooses the next move from a stand. */
  #decide(): void {
    const pose = this.#body.pose;
    const localiser = this.#localiser;
    let onward = this.#at < this.limit ? this.#route.directionAt(this.#at) : NO_DIRECTION;
    if (onward >= HEADING_COUNT) onward = NO_DIRECTION;
    this.done = false;

    const underWay = localiser.judged && onward === pose.heading && Math.abs(pose.lateralMm) < TURNING_RADIUS_MM;
    if (!underWay && !pose.isWithin(onward === NO_DIRECTION ? PARKING_RADIUS_MM : TURNING_RADIUS_MM)) {
      return this.#setOff(pose.headingToCentre(), 0);
    }
    if (!localiser.judged) return this.#confirmCell();
    // Only a straight may be driven on a guess.
    if (localiser.confirmedCell === localiser.cell) this.reached = this.#at;
    else if (!underWay) return localiser.lose(Fault.Lost);

    if (onward !== NO_DIRECTION) return this.#setOff(onward, 0);
    if (this.#facing !== NO_DIRECTION && this.#facing !== pose.heading && this.#at === this.#route.length) {
      return this.#setOff(this.#facing, 0);
    }
    this.blockedS = 0;
    this.done = true;
  }

  /** Standing on a cell whose tag it needs and has not read, it rolls off the tag and comes back over it. */
  #confirmCell(): void {
    const { drive, pose, settings, senses } = this.#body;
    const localiser = this.#localiser;
    if (localiser.awaitsTag) {
      if ((this.#tagWaitS += drive.periodS) < TAG_WAIT_S) return;
      const needsTag = this.#secondLooks > 0 || localiser.mustReadTag || !localiser.hasEvidence;
      if (needsTag && this.#secondLooks < SECOND_LOOKS_MAX) {
        this.#setOff(pose.heading, Math.max(settings.tagReachMm, TURNING_RADIUS_MM) + LOOK_BEYOND_MM);
        if (!this.rolling) return;
        this.#secondLooks++;
        this.#tagWaitS = 0;
        senses.tagReaderSuspect = true;
        return;
      }
      if (needsTag) {
        localiser.missTag();
        return localiser.lose(Fault.Lost);
      }
    }
    this.#tagWaitS = this.#secondLooks = 0;
    localiser.judge();
  }

  /** Turns to the heading or, if it has it already, starts to roll. */
  #setOff(heading: number, overshootMm: number): void {
    const { pose, mover, drive, speedCap } = this.#body;
    const localiser = this.#localiser;
    if (heading !== pose.heading) {
      this.blockedS = 0;
      this.#phase = Phase.Turning;
      return mover.beginTurn(turnBetween(pose.heading, heading) * EIGHTH_TURN_RAD - pose.skewRad);
    }
    if (this.#obstacleGoneS < OBSTACLE_GONE_S) {
      if (this.blockedS === 0) this.#log.record(EventKind.Obstacle, localiser.cell, heading);
      this.blockedS += drive.periodS;
      return;
    }
    this.blockedS = 0;
    this.#phase = Phase.Rolling;
    this.#rollHeading = heading;
    this.#overshootMm = overshootMm;
    this.#stopAt = this.#at;
    localiser.beginRoll();
    // It may learn only on leaving one cell that it has to stop at the next.
    this.#cruiseMmPerS = Math.min(speedCap.mmPerS, mover.speedToStopWithin(localiser.laneMm - localiser.leaveMm));
    mover.beginRoll();
  }
}
