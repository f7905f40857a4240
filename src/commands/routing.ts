/** Commands for a route that the host owns. */
import { layerOf } from "../map/grid.js";
import { HOST_STEPS_MAX } from "../navigation/host-route.js";
import { Allow, Extend, Route } from "../protocol/messages.js";
import { Refusal } from "../protocol/refusals.js";
import type { Core } from "./core.js";

/** The route can be added to until something ends it, even once its end has been reached. */
function needOpenRoute(core: Core): Refusal {
  const { job, hostRoute } = core.navigator;
  const open = job === hostRoute && !hostRoute.closed;
  return core.needPosition() || (open ? Refusal.None : Refusal.BadRoute);
}

export function serveRoutes(core: Core): void {
  const { dispatcher, navigator } = core;
  const { hostRoute, pilot, localiser } = navigator;
  const digits = dispatcher.payload;

  dispatcher.on(Route, (args, reply) => {
    const replaces = navigator.job === hostRoute && pilot.standing && !core.mission.running;
    const refusal = core.needPosition() || (replaces ? Refusal.None : core.needNoJob());
    if (refusal) return refusal;
    const start = core.cellAt(args.x, args.y, layerOf(core.chart.map, localiser.cell));
    const sound =
      hostRoute.canStartAt(start) && args.allowed <= args.steps && hostRoute.isLegal(start, digits, args.steps);
    if (!sound) return Refusal.BadRoute;
    hostRoute.begin(start);
    hostRoute.write(0, digits, args.steps);
    hostRoute.allow(args.allowed);
    navigator.run(hostRoute, true);
    reply.job = navigator.jobNumber;
    return Refusal.None;
  });

  dispatcher.on(Extend, (args) => {
    const length = args.from + args.steps;
    const refusal = needOpenRoute(core);
    if (refusal) return refusal;
    if (args.from < pilot.limit || args.from > hostRoute.length || args.allowed > length) return Refusal.BadRoute;
    if (length - pilot.reached > HOST_STEPS_MAX) return Refusal.TooBig;
    if (!hostRoute.isLegal(hostRoute.cellAt(args.from), digits, args.steps)) return Refusal.BadRoute;
    hostRoute.write(args.from, digits, args.steps);
    hostRoute.allow(args.allowed);
    navigator.revive();
    return Refusal.None;
  });

  dispatcher.on(Allow, (args) => {
    const refusal = needOpenRoute(core) || (args.allowed > hostRoute.length ? Refusal.BadRoute : Refusal.None);
    if (refusal) return refusal;
    hostRoute.allow(args.allowed);
    navigator.revive();
    return Refusal.None;
  });
}
