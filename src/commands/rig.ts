/** Commands for a board on a desk: the host's physics feeds its senses and reads its motor commands, in lockstep. */
import { TagPoll } from "../base/ports.js";
import { Feed, Rig } from "../protocol/messages.js";
import { Refusal } from "../protocol/refusals.js";
import type { Core } from "./core.js";

/** `runOneTick` runs a tick on whatever the senses hold. */
export function serveRig(core: Core, runOneTick: () => void): void {
  const { dispatcher, gate, body } = core;
  const { senses } = body;
  let fed = false;

  dispatcher.on(Feed, (args, reply) => {
    if (!core.onRig) return Refusal.WrongMode;
    const levels = senses.lineLevels;
    if (args.levels !== 2 * levels.length) return dispatcher.refuse(Refusal.BadArgument, Feed.argLabels[8]);
    const bytes = dispatcher.payload;
    for (let sensor = 0; sensor < levels.length; sensor++)
      levels[sensor] = bytes[2 * sensor] | (bytes[2 * sensor + 1] << 8);
    senses.leftCount = args.leftCount;
    senses.rightCount = args.rightCount;
    senses.emergencyStop = args.emergencyStop === 1;
    senses.obstacle = args.obstacle === 1;
    senses.batteryMv = args.batteryMv;
    senses.tagPoll = args.tag;
    senses.tagReaderDead = args.tag === TagPoll.Dead;
    senses.tagIdHigh = args.tagHigh;
    senses.tagIdLow = args.tagLow;
    senses.tagReaderSuspect = false;
    if (!fed) body.startAfresh();
    fed = true;

    runOneTick();
    reply.motors = gate.mode;
    reply.left = gate.leftEffort;
    reply.right = gate.rightEffort;
    reply.restartReader = +senses.tagReaderSuspect;
    return Refusal.None;
  });

  dispatcher.on(Rig, () => {
    const refusal = core.needRest();
    if (refusal) return refusal;
    gate.detach();
    core.mission.switchOutputsOff();
    core.navigator.localiser.forget();
    core.onRig = true;
    fed = false;
    return Refusal.None;
  });
}
