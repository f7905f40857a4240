/** Commands that write and read stored items. Flash stalls the CPU, so it is written only at rest. */
import { NO_CELL } from "../map/grid.js";
import { Verdict } from "../map/image.js";
import { EventKind } from "../navigation/event-log.js";
import { Begin, Commit, Get, GET_BYTES, Put, Stored } from "../protocol/messages.js";
import { Refusal } from "../protocol/refusals.js";
import { Item } from "../storage/storage.js";
import type { Core } from "./core.js";

export function serveStorage(core: Core): void {
  const { dispatcher, chart, storage } = core;
  const { stores } = storage;
  let item = Item.Map;
  let together = false;

  dispatcher.on(Put, (args) => {
    const store = stores[item];
    const refusal = core.needRest();
    if (refusal) return refusal;
    if (args.offset !== store.writtenBytes || args.offset + args.data > store.pendingBytes) return Refusal.OutOfOrder;
    store.append(dispatcher.payload, args.data);
    chart.busy = true;
    return Refusal.None;
  });

  dispatcher.on(Begin, (args) => {
    const refusal = chart.loading ? Refusal.Loading : core.needRest();
    if (refusal) return refusal;
    if (args.bytes > stores[args.item].capacityBytes) return Refusal.TooBig;
    const mayJoin = args.item === Item.Settings ? storage.map.held && storage.mission.held : args.item !== Item.Index;
    if (args.together === 1 && !mayJoin) return Refusal.OutOfOrder;
    stores[item].abandon();
    item = args.item;
    together = args.together === 1;
    // Settings that are stored alone carry the number on, or the last batch would stop counting.
    const batch = together ? storage.settings.batch + 1 : item === Item.Settings ? storage.settings.batch : 0;
    stores[item].begin(args.bytes, args.checksum, item === Item.Index ? storage.map.checksum : 0, batch);
    chart.expect(stores[item]);
    return Refusal.None;
  });

  dispatcher.on(Commit, (_, reply) => {
    const store = stores[item];
    const refusal = core.needRest();
    if (refusal) return refusal;
    if (store.writtenBytes !== store.pendingBytes) return Refusal.OutOfOrder;
    if (chart.intake.verdict === Verdict.Invalid) return store.pendingIsWhole ? Refusal.BadMap : Refusal.BadChecksum;
    reply.done = +(chart.intake.verdict === Verdict.Valid);
    if (reply.done === 0) return Refusal.None;

    if (together && item !== Item.Settings) {
      store.hold();
      return Refusal.None;
    }
    store.commit();
    if (together) {
      storage.mission.release();
      storage.map.release();
    }
    if (item === Item.Index) chart.adoptIndex();
    if (item === Item.Map || together) {
      chart.adoptMap();
      core.navigator.changeMap();
    }
    core.log.record(EventKind.Stored, NO_CELL, item, store.checksum);
    return Refusal.None;
  });

  dispatcher.on(Stored, (args, reply) => {
    const store = stores[args.item];
    reply.state = store.state;
    reply.bytes = store.byteLength;
    reply.checksum = store.checksum;
    reply.capacity = store.capacityBytes;
    return Refusal.None;
  });

  dispatcher.on(Get, (args, reply) => {
    reply.data = stores[args.item].read(args.offset, dispatcher.payload, GET_BYTES);
    return Refusal.None;
  });
}
