/** The process that holds a port for every `agv` that uses it. Its arguments are the port and the baud rate. */
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import type { Channel } from "../client/channel.js";
import { LineChannel } from "../client/line-channel.js";
import type { Transport } from "../client/transport.js";
import { NODE_CLOCK } from "./node-clock.js";
import { openPort } from "./open-port.js";
import { type Call, failureFrom, onMessage, sendMessage, socketPathOf } from "./sharing.js";

/** In case the program that started it never connects. */
const UNUSED_MS = 10_000;

function perform(channel: Channel, call: Call): Promise<unknown> {
  return call.method === "request" ? channel.request(call.command, call.bootId) : channel[call.method]();
}

async function hold(port: string, baud: number): Promise<void> {
  const transport = await openPort(port, baud);
  const server = createServer({ allowHalfOpen: true });
  // Once the port has gone, a newcomer must open it afresh and not be sent here.
  const listen: Transport["listen"] = ({ onData, onClose }) =>
    transport.listen({ onData, onClose: (reason) => (server.close(), onClose(reason)) });
  const channel = new LineChannel({ ...transport, listen }, NODE_CLOCK);
  const guests = new Set<Socket>();

  const leave = async (guest?: Socket): Promise<void> => {
    if (guest && !guests.delete(guest)) return;
    // The last to leave waits for the port to close, so that whatever it runs next finds the port free.
    if (guests.size === 0) {
      server.close();
      await channel.close();
      process.exit();
    }
    guest?.destroy();
  };
  const unused = setTimeout(leave, UNUSED_MS);

  server.on("connection", (guest) => {
    clearTimeout(unused);
    guests.add(guest);
    guest.on("end", () => leave(guest)).on("close", () => leave(guest));
    onMessage<Call>(guest, (call) =>
      perform(channel, call).then(
        (result) => sendMessage(guest, { id: call.id, result }),
        (error) => sendMessage(guest, { id: call.id, failure: failureFrom(error) }),
      ),
    );
  });
  // Having the port proves that any socket at this path is left over from a holder that died.
  const path = socketPathOf(port);
  if (process.platform !== "win32") rmSync(path, { force: true });
  await once(server.listen(path), "listening");
}

hold(process.argv[2], Number(process.argv[3])).then(
  () => process.send?.({}),
  (error) => process.send?.({ failure: failureFrom(error) }, () => process.exit(1)),
);
