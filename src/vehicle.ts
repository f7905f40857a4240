import { TICK_MS } from "./base/limits.js";
import type { SerialLine } from "./base/ports.js";
import { elapsedMs } from "./base/time.js";
import { Core, type CoreOptions } from "./commands/core.js";
import { serveDriving } from "./commands/driving.js";
import { serveReports } from "./commands/reporting.js";
import { serveRig } from "./commands/rig.js";
import { serveRoutes } from "./commands/routing.js";
import { serveSearches } from "./commands/searching.js";
import { serveSetUp } from "./commands/setting-up.js";
import { serveStops } from "./commands/stopping.js";
import { serveStorage } from "./commands/storing.js";
import { NO_CELL } from "./map/grid.js";
import { EventKind } from "./navigation/event-log.js";
import { Outcome } from "./navigation/job.js";
import { StopSignal } from "./protocol/line-reader.js";
import { Link } from "./protocol/link.js";
import { Fault } from "./safety/faults.js";

/** After a stall the timer runs every missed tick back to back. Those too close together to measure are skipped. */
const TICK_MIN_MS = TICK_MS / 2;
/** A vehicle that has moved this long without sensing no longer knows enough to go on. */
const TICK_MAX_MS = 150;

/** Spare work in a tick, in units of about 10,000 instructions, and what the link's own work takes from it. */
const SPARE_WORK = 50;
const BYTES_PER_WORK = 4;

export interface VehicleOptions extends CoreOptions {
  readonly lines: readonly SerialLine[];
}

export class Vehicle {
  readonly #core: Core;
  readonly #links: readonly Link[];
  #started = false;
  #controlledAtMs = 0;
  #stopSuspected = false;
  #reportedFault = Fault.None;

  constructor(options: VehicleOptions) {
    const core = (this.#core = new Core(options));
    this.#links = options.lines.map((line) => new Link(line, core.dispatcher, core.log));
    // Commands are looked up in this order, so the frequent ones come first.
    serveReports(core);
    serveStorage(core);
    serveRig(core, () => {
      core.navigator.hostMs = core.log.nowMs = (core.log.nowMs + TICK_MS) | 0;
      this.#control(TICK_MS);
    });
    serveRoutes(core);
    serveDriving(core);
    serveStops(core);
    serveSearches(core);
    serveSetUp(core);
  }

  /** Sense, check safety, localise, decide, drive; then serve the link, and plan in whatever time is left. */
  tick(nowMs: number, hostMs: number = nowMs): void {
    const core = this.#core;
    let receivedBytes = 0;
    // Two guarded halves, so that a vehicle whose control throws in every tick can still say so.
    try {
      receivedBytes = this.#listen();
      if (!core.onRig) this.#senseAndControl(nowMs, hostMs);
    } catch {
      this.#halt(Fault.Exception);
    }
    try {
      core.dispatcher.setTime(hostMs);
      if (!this.#serveLinks()) core.chart.advance(SPARE_WORK - ((receivedBytes / BYTES_PER_WORK) | 0));
      else core.chart.advance(1);
    } catch {
      this.#halt(Fault.Exception);
    }
    if (core.gate.fault !== this.#reportedFault) this.#reportFault();
    if (core.ticksToRestart > 0 && --core.ticksToRestart === 0) core.processor.restart();
  }

  recordTickUs(durationUs: number): void {
    if (durationUs > this.#core.worstTickUs) this.#core.worstTickUs = durationUs;
  }

  /** Returns how many bytes came. */
  #listen(): number {
    const links = this.#links;
    let receivedBytes = 0;
    this.#stopSuspected = false;
    for (let index = 0; index < links.length; index++) {
      const stop = links[index].receive();
      receivedBytes += links[index].receivedBytes;
      if (stop === StopSignal.Certain) this.#core.gate.trip(Fault.Stop);
      else if (stop === StopSignal.Suspected) this.#stopSuspected = true;
    }
    return receivedBytes;
  }

  #senseAndControl(nowMs: number, hostMs: number): void {
    const { body, log, navigator, gate } = this.#core;
    const tickMs = this.#started ? elapsedMs(this.#controlledAtMs, nowMs) : TICK_MS;
    if (tickMs < TICK_MIN_MS) {
      if (gate.fault !== Fault.None || this.#stopSuspected) gate.rest();
      return;
    }
    log.nowMs = this.#controlledAtMs = nowMs;
    navigator.hostMs = hostMs;
    if (!this.#started) {
      this.#started = true;
      this.#core.bootedAtHostMs = hostMs;
      log.record(EventKind.Boot, NO_CELL, this.#core.processor.resetReason);
    }
    body.senses.read(nowMs);
    this.#control(tickMs);
  }

  #control(tickMs: number): void {
    const core = this.#core;
    const { body, gate, navigator } = core;
    const { drive } = body;
    const wasPowered = drive.powered;
    body.feel(tickMs);
    gate.trip(core.standingFault);
    if (wasPowered && tickMs > TICK_MAX_MS) navigator.localiser.lose(Fault.LateTick);

    navigator.update(wasPowered);
    // Odometry that a wheel's fault has spoiled cannot be trusted afterwards.
    if (drive.fault !== Fault.None) navigator.localiser.lose(drive.fault);
    if (gate.fault === Fault.None) core.mission.update(tickMs);

    if (drive.powered && !this.#stopSuspected) gate.drive(drive.leftEffort, drive.rightEffort);
    else gate.rest();
  }

  /** Returns true if a line was answered. One is all that a tick has time for. */
  #serveLinks(): boolean {
    const links = this.#links;
    for (let index = 0; index < links.length; index++) {
      if (links[index].serve()) return true;
    }
    return false;
  }

  #halt(fault: Fault): void {
    const { gate, navigator, planner, body } = this.#core;
    navigator.localiser.lose(fault);
    gate.rest();
    body.drive.powered = false;
    planner.cancel();
  }

  /** Everything under way ends with a fault, so that clearing it never starts motion. */
  #reportFault(): void {
    const { gate, log, navigator, mission } = this.#core;
    this.#reportedFault = gate.fault;
    if (gate.fault === Fault.None) return;
    log.record(EventKind.Fault, navigator.localiser.confirmedCell, gate.fault);
    navigator.halt();
    mission.end(Outcome.Halted);
    mission.switchOutputsOff();
  }
}
