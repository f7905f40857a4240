import fc from "fast-check";
import { makeWay } from "../../../host-sim/fleet/make-way.js";
import { planTogether } from "../../../host-sim/fleet/plan-together.js";
import { Roads } from "../../../host-sim/fleet/roads.js";
import type { Itinerary } from "../../../host-sim/fleet/schedule.js";
import { DEFAULT_FLEET_SETTINGS } from "../../../host-sim/fleet/settings.js";
import { Traffic } from "../../../host-sim/fleet/traffic.js";
import { DEFAULT_RULES, floorMap, type Point } from "../../../host-sim/maps/floor-map.js";
import { gridOf } from "../../../host-sim/maps/grid-of.js";
import { Random } from "../../../host-sim/sim/random.js";
import { gridSteps, hasWay } from "../../../host-sim/testing/fleet/oracle.js";
import { floor } from "../../support/scenario.js";

const RUNS = Number(process.env.FUZZ_RUNS ?? 80);
const forSeeds = (check: (random: Random) => void) =>
  fc.assert(
    fc.property(fc.nat(), (seed) => check(new Random(seed))),
    { seed: 1, numRuns: RUNS, endOnFailure: true },
  );

function randomRoads(random: Random, width: number, height: number, wallShare: number, cellMm = 400) {
  const weights = Uint8Array.from({ length: width * height }, (_, cell) => +(cell < 2 || !random.chance(wallShare)));
  const rules = { ...DEFAULT_RULES, moves: random.pick([4, 8] as const) };
  const roads = new Roads(floorMap({ width, height, weights, rules, cellMm }), DEFAULT_FLEET_SETTINGS);
  const cells = [...weights.keys()].filter((cell) => roads.regions[cell] === roads.regions[0]);
  const shuffled = cells.map((cell) => [random.next(), cell]).sort(([one], [other]) => one - other);
  return { roads, cells: shuffled.map(([, cell]) => cell) };
}

test("a way is made exactly when trying every sequence of steps finds one", () => {
  const verdicts = new Set<boolean | undefined>();
  forSeeds((random) => {
    const { roads, cells } = randomRoads(random, 5, 3, 0.35);
    const [start, ...others] = cells.slice(0, 2 + random.below(Math.min(cells.length - 1, 6)));
    const goal = random.pick(cells);
    const moves = makeWay(roads, start, goal, new Set(others), new Set());
    verdicts.add(moves && true);
    expect(moves !== undefined).toBe(hasWay(gridSteps(gridOf(roads.map), new Set()), start, goal, others));

    const places = [start, ...others];
    for (const { from, heading } of moves ?? []) {
      const to = roads.network.laneEnd(from, heading);
      expect(roads.network.leads(from, heading) && places.includes(from) && !places.includes(to)).toBe(true);
      places[places.indexOf(from)] = to;
    }
    if (moves) expect(places[0]).toBe(goal);
  });
  expect(verdicts).toEqual(new Set([true, undefined]));
});

test("the soak's judge proves that a full dead end beyond the goal leaves no way, however busy the rest is", () => {
  // A one-way lane from 0 to 11, where it ends, and an open ring from 20 to 39 that leaves it at 1 and rejoins it at 0.
  const onward = (place: number) => (place === 11 ? [] : place === 1 ? [2, 20] : [place === 39 ? 0 : place + 1]);
  const steps = (place: number) => onward(place).map((to) => ({ to, needs: [to] }));
  const onRing = [20, 22, 24, 26, 28, 30, 32, 34];
  expect(hasWay(steps, 0, 3, [2, 4, 5, 6, 7, 8, 9, 10, 11, ...onRing])).toBe(false);
  expect(hasWay(steps, 0, 3, [2, 4, 5, 6, 7, 8, 9, 10])).toBe(true);
});

/** The least distance, in cells, between two stretches of lane. Each starts and ends on a centre. */
function distanceBetween(one: number[][], other: number[][]) {
  const samples = (cells: number[][]) =>
    cells.flatMap(([x, y], index) => [
      [x, y],
      ...(index ? [[(x + cells[index - 1][0]) / 2, (y + cells[index - 1][1]) / 2]] : []),
    ]);
  return Math.min(...samples(one).flatMap(([x, y]) => samples(other).map((to) => Math.hypot(to[0] - x, to[1] - y))));
}

test.each(["fresh", "stale"])(
  "with a %s timetable, room never overlaps and every route gets driven, in any order",
  (age) => {
    forSeeds((random) => {
      const cellMm = random.pick([300, 400]);
      const { roads, cells } = randomRoads(random, 6, 5, 0.2, cellMm);
      const traffic = new Traffic(roads);
      const { schedule } = traffic;
      // As in a large fleet, which works it out afresh only now and then.
      if (age === "stale") schedule.refresh = (nowMs) => void (random.chance(0.05) && schedule.retime(nowMs));
      const vehicles = cells.slice(0, Math.min(7, cells.length >> 1)).map((cell) => {
        const vehicle = schedule.add(`at ${cell}`);
        schedule.freeze(vehicle, [cell]);
        schedule.thaw(vehicle, 0, 0);
        return vehicle;
      });
      let nowMs = 0;
      let nearestMm = Infinity;
      const stretchOf = ({ visits, released }: Itinerary) =>
        visits.slice(0, released + 1).map(({ cell }) => [cell % 6, Math.floor(cell / 6)]);
      const stalled = new Map<Itinerary, number[][]>();
      function drive(vehicle: Itinerary) {
        nowMs += random.below(700);
        // Its new route may let another go on, so this is progress too.
        const worked = vehicle.atStop;
        if (worked) traffic.dismiss(vehicle, nowMs);
        schedule.release(vehicle, nowMs);
        if (vehicle.released === 0) return worked;
        for (const other of vehicles.filter((candidate) => candidate !== vehicle)) {
          nearestMm = Math.min(
            nearestMm,
            cellMm * distanceBetween(stretchOf(vehicle), stalled.get(other) ?? stretchOf(other)),
          );
        }
        schedule.confirm(vehicle, nowMs);
        schedule.release(vehicle, nowMs);
        return true;
      }

      for (let turn = 0; turn < 60; turn++) {
        const vehicle = random.pick(vehicles);
        if (vehicle.frozen) continue;
        if (random.chance(0.02)) {
          stalled.set(vehicle, stretchOf(vehicle));
          expect(schedule.freeze(vehicle, schedule.heldBy(vehicle))).toEqual([]);
        } else if (random.chance(0.05)) traffic.dismiss(vehicle, nowMs);
        else if (!vehicle.stop)
          traffic.send(vehicle, { cell: random.pick(cells), dwellMs: random.below(2) * 3000 }, nowMs);
        else drive(vehicle);
      }
      while (vehicles.filter(drive).length > 0);
      expect(vehicles.map(({ visits }) => visits.length)).toEqual(vehicles.map(() => 1));
      expect(nearestMm).toBeGreaterThanOrEqual(260);
    });
  },
);

describe("routes that are planned together", () => {
  const plan = (rows: string, pairs: [Point, Point][], extra = "") =>
    planTogether(
      floor(rows, extra),
      pairs.map(([from, to], index) => ({ name: "ABCDEFGH"[index], from, to, heading: "E" })),
    );
  const pathsOf = (result: ReturnType<typeof plan>) =>
    result.status === "found" ? result.routes.map(({ path }) => path.join(" ")) : result.problem;

  test("take turns on diagonals that cross", () => {
    const result = plan("../..", [
      [
        [0, 0],
        [1, 1],
      ],
      [
        [1, 0],
        [0, 1],
      ],
    ]);
    expect(pathsOf(result)).toEqual(["0,0 1,1", "1,0 0,1"]);
    expect(result).toMatchObject({ routes: [{ waits: [] }, { waits: [{ step: 1, after: ["A"] }] }] });
  });

  test("pass a standing vehicle on a diagonal only where it has room to turn", () => {
    const pairs: [Point, Point][] = [
      [
        [1, 0],
        [1, 0],
      ],
      [
        [0, 0],
        [1, 1],
      ],
    ];
    expect(pathsOf(plan("../..", pairs, "cell 400mm"))).toEqual(["1,0", "0,0 1,1"]);
    expect(pathsOf(plan("../..", pairs, "cell 300mm"))).toEqual(["1,0", "0,0 0,1 1,1"]);
    expect(() => plan("../..", pairs, "cell 200mm")).toThrow("need cells of 260 mm");
  });

  test("stand to let another pass, and do not drive about meanwhile", () => {
    const pairs: [Point, Point][] = [
      [
        [0, 2],
        [15, 2],
      ],
      [
        [14, 2],
        [0, 2],
      ],
    ];
    const paths = pathsOf(plan("##########..####/##########..####/................", pairs));
    const cells = paths[1].split(" ");
    expect(cells.filter((cell) => !cell.endsWith(",2"))).toHaveLength(1);
  });

  test("fill a dead end from the back", () => {
    const paths = pathsOf(
      plan("...../##.##/##.##", [
        [
          [1, 0],
          [2, 1],
        ],
        [
          [4, 0],
          [2, 2],
        ],
      ]),
    );
    expect(paths).toEqual([expect.stringMatching(/ 2,1$/), expect.stringMatching(/ 2,2$/)]);
  });

  test("are refused with the vehicles named", () => {
    expect(
      pathsOf(
        plan(".....", [
          [
            [0, 0],
            [4, 0],
          ],
          [
            [4, 0],
            [0, 0],
          ],
        ]),
      ),
    ).toMatch(/impossible for A .* pass B/);
    expect(
      pathsOf(
        plan(".....", [
          [
            [0, 0],
            [3, 0],
          ],
          [
            [4, 0],
            [1, 0],
          ],
        ]),
      ),
    ).toMatch(/A, B to be on their goals together/);
    expect(() =>
      plan("...", [
        [
          [0, 0],
          [1, 0],
        ],
        [
          [2, 0],
          [1, 0],
        ],
      ]),
    ).toThrow("A and B both end on 1,0");
  });

  test("end on their goals, and never share a cell at one time", () => {
    let found = 0;
    forSeeds((random) => {
      const { roads, cells } = randomRoads(random, 6, 5, 0.15);
      const pointOf = (cell: number): Point => [cell % 6, Math.floor(cell / 6)];
      const journeys = cells.slice(0, Math.min(5, cells.length >> 2)).map((cell, index) => ({
        name: `${index}`,
        from: pointOf(cell),
        to: pointOf(cells[index + 1]),
        heading: "E" as const,
      }));
      const result = planTogether(roads.map, journeys);
      if (result.status !== "found") return;
      found++;
      expect(result.routes.map(({ path }) => [path[0], path.at(-1)])).toEqual(
        journeys.map(({ from, to }) => [from, to]),
      );
      const stays = result.routes.flatMap(({ name, path, seconds }) =>
        path.map((at, step) => ({ name, at: `${at}`, from: seconds[step], until: seconds[step + 1] ?? Infinity })),
      );
      const clash = (one: (typeof stays)[0]) =>
        stays.some(
          ({ name, at, from, until }) => name !== one.name && at === one.at && from <= one.until && one.from <= until,
        );
      expect(stays.filter(clash)).toEqual([]);
    });
    expect(found).toBeGreaterThan(0.9 * RUNS);
  });
});
