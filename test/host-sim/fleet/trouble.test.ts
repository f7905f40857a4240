import { settle } from "../../../host-sim/common/node/clock.js";
import { sleep } from "../../../host-sim/common/transport.js";
import { Fleet } from "../../../host-sim/fleet/fleet.js";
import { flashWith } from "../../../host-sim/sim/preload.js";
import { World } from "../../../host-sim/sim/world.js";
import { soakRun } from "../../../host-sim/testing/fleet/soak.js";
import { Client } from "../../../host-sim/vehicle/client.js";
import { Close, Goto, Open, Pause, Resume } from "../../../src/protocol/messages.js";
import { floor } from "../../support/scenario.js";
import { fleetOn } from "./support.js";

const RING = "......../.######./........";

test("a vehicle that dies in an aisle keeps its cells, is routed round, and hands its job on", async () => {
  const { fleet, vehicles, view, job, until, finish } = fleetOn(RING, [
    [1, 0],
    [0, 0],
  ]);
  await fleet.submit({ to: "7,0" });
  await until(() => vehicles[0].cell[0] === 3);
  vehicles[0].board.cutPower();
  await finish();
  expect(job(1)).toMatchObject({ state: "done", assignee: "V2" });
  expect(view(1)).toMatchObject({
    activity: "out",
    released: [
      [2, 0],
      [3, 0],
      [4, 0],
    ],
  });

  await fleet.submit({ vehicle: "V2", to: "3,0" });
  await until(() => job(2).problem);
  expect(view(2).waitsFor).toEqual(["V1"]);
  vehicles[0].lift();
  fleet.remove("V1");
  expect(await finish()).toEqual(["done", "done"]);
  expect(() => fleet.remove("V2")).toThrow("V2 still reports a place on the floor");
});

test("a job waits, and does not fail, while a silent vehicle holds the only room to pass", async () => {
  const { fleet, vehicles, job, view, until, finish } = fleetOn("...../##.##", [
    [0, 0],
    [4, 0],
  ]);
  await fleet.submit({ vehicle: "V2", to: "1,0" });
  await until(() => view(2).released.length === 3);
  vehicles[1].setFaults({ linkCut: true });
  await until(() => view(2).silent);
  await fleet.submit({ vehicle: "V1", to: "4,0" });
  await until(() => job(2).problem);
  expect(job(2).problem).toBe('V1 cannot reach "4,0" until V2 moves');
  vehicles[1].setFaults({ linkCut: false });
  expect(await finish()).toEqual(["done", "done"]);
});

test("a vehicle that reboots stands until a person locates it", async () => {
  const { fleet, vehicles, view, run, wait, until, finish } = fleetOn(RING, [
    [0, 0],
    [0, 2],
  ]);
  await until(() => view(1).activity === "idle");
  vehicles[0].board.reset();
  await fleet.submit({ vehicle: "V1", to: "3,0" });
  await wait(20_000);
  expect(view(1)).toMatchObject({ activity: "out", released: [[0, 0]], trouble: expect.stringMatching("locate it") });
  await expect(fleet.locate("V1", "0,2", "E")).rejects.toThrow('"0,2" is held by V2');
  await run(fleet.locate("V1", "0,0", "E"));
  expect(await finish()).toEqual(["done"]);
});

test("a vehicle turns back at an obstacle and takes the other way", async () => {
  const { fleet, world, vehicles, finish } = fleetOn(RING, [[0, 0]]);
  world.addObstacle({ at: [4, 0] });
  await fleet.submit({ to: "6,0" });
  expect(await finish()).toEqual(["done"]);
  expect(vehicles[0].cell).toEqual([6, 0]);
});

test("after a stop nothing moves until it is cleared, not even a vehicle that did not hear it", async () => {
  const { fleet, vehicles, run, wait, until, finish } = fleetOn(RING, [
    [0, 0],
    [0, 2],
  ]);
  await fleet.submit({ vehicle: "V1", to: "7,0" });
  await fleet.submit({ vehicle: "V2", to: "7,2" });
  await until(() => vehicles.every(({ body }) => body.speedMmPerS > 250));
  vehicles[1].setFaults({ linkCut: true });
  await expect(run(fleet.stopAll())).rejects.toThrow("V2 did not confirm the stop");
  for (const { checker } of vehicles) checker.forbid("motion");
  vehicles[1].setFaults({ linkCut: false });
  await wait(20_000);
  for (const { checker } of vehicles) checker.allow("motion");
  await run(fleet.clear());
  expect(await finish()).toEqual(["done", "done"]);
});

test("a lost link is cleared by the fleet, but not an emergency stop that was pressed meanwhile", async () => {
  const { fleet, vehicles, view, run, wait, until, finish } = fleetOn(RING, [
    [0, 0],
    [0, 2],
  ]);
  await fleet.submit({ vehicle: "V1", to: "7,0" });
  await fleet.submit({ vehicle: "V2", to: "7,2" });
  await until(() => vehicles.every(({ body }) => body.speedMmPerS > 250));
  for (const vehicle of vehicles) vehicle.setFaults({ linkCut: true });
  await wait(4_000);
  vehicles[1].sensors.emergencyStop = true;
  vehicles[1].checker.forbid("motion");
  await wait(1_000);
  vehicles[1].sensors.emergencyStop = false;
  for (const vehicle of vehicles) vehicle.setFaults({ linkCut: false });
  await wait(20_000);
  expect([vehicles[0].cell, view(2).activity]).toEqual([[7, 0], "out"]);
  vehicles[1].checker.allow("motion");
  await run(fleet.clear("V2"));
  expect(await finish()).toEqual(["done", "done"]);
});

test("a vehicle that another program sends off is halted", async () => {
  const { fleet, vehicles, view, run, wait, until } = fleetOn(RING, [
    [0, 0],
    [2, 0],
  ]);
  await until(() => view(1).activity === "idle");
  await run(fleet.clientOf("V1").send(Goto, { x: 5, y: 0 }));
  await wait(10_000);
  expect(view(1)).toMatchObject({ activity: "out", status: { fault: "stop" } });
  expect(vehicles[0].cell).toEqual([0, 0]);
});

test("a paused vehicle is out of traffic until it is resumed, whether it stood or drove", async () => {
  const { fleet, vehicles, view, run, wait, until, finish } = fleetOn(RING, [[0, 0]]);
  await until(() => view(1).activity === "idle");
  for (const to of ["7,0", "0,0"]) {
    await fleet.submit({ to });
    if (to === "0,0") await until(() => vehicles[0].cell[0] === 5);
    await run(fleet.clientOf("V1").send(Pause));
    await wait(1_000);
    vehicles[0].checker.forbid("motion");
    await run(fleet.clear());
    await wait(20_000);
    expect(view(1)).toMatchObject({ activity: "out", trouble: expect.stringMatching("paused; run agv resume") });
    vehicles[0].checker.allow("motion");
    await run(fleet.clientOf("V1").send(Resume));
    await finish();
    expect(`${vehicles[0].cell}`).toBe(to);
  }
});

describe("a cell that is closed on a vehicle", () => {
  async function closed(rows: string, x: number, to: string) {
    const site = fleetOn(rows, [[0, 0]]);
    await site.until(() => site.view(1).activity === "idle");
    await site.run(site.fleet.clientOf("V1").send(Close, { x, y: 0 }));
    await site.fleet.submit({ to });
    const keepsOut = () => expect(site.vehicles[0].errorMm([x, 0])).toBeGreaterThan(300);
    return { ...site, keepsOut };
  }

  test.each([1, 2, 4])("at %i,0 is planned round", async (x) => {
    const { job, until, keepsOut, vehicles } = await closed(RING, x, "6,0");
    await until(() => (keepsOut(), job(1).state === "done"));
    expect(vehicles[0].cell).toEqual([6, 0]);
  });

  test.each([
    ["the only way", "........", "6,0"],
    ["the goal", "......../........", "4,0"],
  ])("and is %s makes it wait and say why, until the cell is opened", async (_, rows, to) => {
    const { fleet, world, view, run, wait, until, finish, keepsOut, vehicles } = await closed(rows, 4, to);
    await until(() => (keepsOut(), world.nowMs > 30_000));
    vehicles[0].checker.forbid("motion");
    await wait(600_000);
    expect(view(1).trouble).toMatch(/4,0.* is closed on its board; run agv reopen/);
    vehicles[0].checker.allow("motion");
    await run(fleet.clientOf("V1").send(Open, { x: 4, y: 0 }));
    expect(await finish()).toEqual(["done"]);
  });
});

test("nothing moves until every vehicle's place is known, and a board's other map is not overwritten", async () => {
  const map = floor(RING);
  const world = new World({ map, settle });
  const { clock } = world;
  const empty = world.addVehicle({ at: [0, 0] });
  const foreign = world.addVehicle({ at: [0, 2], flash: flashWith({ map: floor("...") }) });
  const flash = foreign.board.flash.save();
  const members = Object.entries({ empty, foreign }).map(([name, vehicle]) => ({
    name,
    connect: () => Client.connect(vehicle.connect(), clock),
  }));
  const fleet = new Fleet({ map, clock, vehicles: members });
  await fleet.submit({ to: "3,0" });
  await world.run(sleep(clock, 3_000).then(() => fleet.locate("empty", "0,0", "E")));
  await world.run(sleep(clock, 10_000));
  expect(empty.cell).toEqual([0, 0]);
  expect(fleet.snapshot().problem).toMatch("while the place of foreign is unknown");
  expect(fleet.snapshot().vehicles[1].trouble).toMatch("it holds another map");
  expect(Buffer.compare(foreign.board.flash.save(), flash)).toBe(0);

  fleet.remove("foreign");
  await world.run(sleep(clock, 10_000));
  expect(empty.cell).toEqual([3, 0]);
});

test("a vehicle that breaks off a corner for a dead one ahead, with a wall beyond, goes on", async () => {
  expect(await soakRun(593, settle)).toMatchObject({ collisions: 0, deadlocks: 0, unsafe: 0 });
});

test("a vehicle that overruns the end of a diagonal keeps its crossing until it is back on the cell", async () => {
  expect(await soakRun(471, settle)).toMatchObject({ collisions: 0, deadlocks: 0, unsafe: 0 });
});

test("a short set of the soak's runs has no collision and no deadlock", async () => {
  const incidents = new Set<string>();
  for (let seed = 1; seed <= 5; seed++) {
    const result = await soakRun(seed, settle);
    expect(result).toMatchObject({ collisions: 0, deadlocks: 0, unsafe: 0 });
    result.incidents.forEach((incident) => incidents.add(incident));
  }
  expect([...incidents].sort()).toEqual(["death", "emergency stop", "link loss", "obstacle"]);
});
