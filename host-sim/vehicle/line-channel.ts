import { LINE_BYTES_MAX } from "../../src/base/limits.js";
import { SEQUENCE_COUNT } from "../../src/protocol/link.js";
import {
  Begin,
  Burst,
  Commit,
  Hello,
  Install,
  Keep,
  PROTOCOL_VERSION,
  Put,
  Stop,
} from "../../src/protocol/messages.js";
import { LinkError } from "../common/errors.js";
import type { Clock, Transport } from "../common/transport.js";
import { BootText } from "./boot-text.js";
import { type Channel, type Greeting, RebootError, SilenceError } from "./channel.js";
import { decodeReply, encodeCommand, frame, splitRequest, unframe } from "./codec.js";
import { formatMac } from "./mac.js";

/** Short, so that several tries fit in the silence that stops a supervised vehicle. A slow link lengthens it. */
const RETRY_MIN_MS = 50;
const RETRY_MAX_MS = 600;
const QUICK_TRIES = 8;
const SLOW_RETRY_MS = 200;
/** Wi-Fi loses a line only with its connection, and the line is repeated as soon as there is a new one. */
const WIFI_RETRY_MS = 600;
const REPLY_TIMEOUT_MS = 3_000;
/** Opening the port may have rebooted the board. */
const GREETING_TIMEOUT_MS = 4_000;
const STOP_REPEAT_MS = 70;
/** These may erase a block of flash, which stalls the board for up to 400 ms. Repeats would overflow its FIFO. */
const ERASING_COMMANDS = [Begin.name, Put.name, Burst.name, Commit.name, Install.name, Keep.name];
const ERASE_WAIT_MS = 500;
/** At 115200 baud. */
const BYTE_MS = 10 / 115.2;
/** They go on the stack, which is small in XS. */
const CALL_ARGUMENTS_MAX = 256;

/** On a line of its own, so that the board need not wonder whether it is damage to another. */
const STOP_LINE = "\n!\n";
const NO_SESSION = "err no-session";

interface Exchange {
  readonly sequence: number;
  accepts(reply: string): boolean;
  settle(result: string | Error): void;
  /** The board has said something else, so it is not stalled. */
  stopWaitingForErase(): void;
  /** Sends it all again now. */
  repeat(): void;
}

/** The link protocol over any stream of bytes: one checked line at a time, repeated until it is answered. */
export class LineChannel implements Channel {
  readonly #encoder = new TextEncoder();
  #queue: Promise<unknown> = Promise.resolve();
  #exchange: Exchange | undefined;
  #closed: LinkError | undefined;
  #partialLine = "";
  #heardNoise = false;
  readonly #bootText = new BootText();
  #sequence = 0;
  #nonce: number;
  /** Undefined until greeted, and again whenever we cannot be sure what the board last heard. */
  #bootId: number | undefined;
  #greetedAtMs: number;
  #retryMs = RETRY_MIN_MS;

  constructor(
    private readonly transport: Transport,
    private readonly clock: Clock,
  ) {
    this.#greetedAtMs = clock.nowMs();
    this.#nonce = Math.floor(clock.nowMs()) % 1e9;
    transport.listen({
      onData: (bytes) => this.#receive(bytes),
      onClose: (reason) =>
        this.#fail(`${this.name}: ${reason}${transport.wifi ? "" : "; check the cable and try again"}`),
      onConnect: () => this.#exchange?.repeat(),
    });
  }

  get name(): string {
    return this.transport.name;
  }

  greet(): Promise<Greeting> {
    return this.#inTurn(() => this.#greet());
  }

  request(command: string, bootId: number): Promise<string> {
    return this.#inTurn(async () => {
      if (this.#bootId === undefined) await this.#greet();
      const reply = this.#bootId === bootId ? await this.#converse(command, REPLY_TIMEOUT_MS) : undefined;
      if (reply !== undefined && reply !== NO_SESSION) return reply;
      const greeting = await this.#greet();
      const outcome = reply === undefined ? "was not sent" : "has an unknown outcome and was not sent again";
      const result = `so ${command.split(" ")[0]} ${outcome}`;
      if (this.transport.wifi && greeting.bootId === bootId) {
        throw new LinkError(
          `${this.name}: another host took this one's place, ${result}; a vehicle serves two at a time`,
        );
      }
      const rebooted = `${this.name}: the board rebooted (${greeting.reset} reset), ${result}`;
      // A loss of power leaves no report.
      const advice = greeting.reset === "power-on" ? "" : ", and agv status shows any failure";
      throw new RebootError(`${rebooted}; the vehicle stands until it is located${advice}`);
    });
  }

  async halt(): Promise<void> {
    let cancelRepeat = (): void => {};
    const repeat = (): void => {
      this.#write(STOP_LINE);
      cancelRepeat = this.clock.after(STOP_REPEAT_MS, repeat);
    };
    repeat();
    try {
      await this.#inTurn(async () => {
        if (this.#bootId === undefined) await this.#greet();
        await this.#converse(Stop.name, REPLY_TIMEOUT_MS);
      });
    } finally {
      cancelRepeat();
    }
  }

  async close(): Promise<void> {
    this.#fail(`${this.name} is closed`);
    await this.transport.close();
  }

  #inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** The nonce tells the answer to this greeting from anything that an earlier host left on the line. */
  async #greet(): Promise<Greeting> {
    const nonce = ++this.#nonce;
    const isOurs = (reply: string): boolean => {
      const [ok, protocol, echo] = reply.split(" ");
      return ok === "ok" && (Number(protocol) !== PROTOCOL_VERSION || Number(echo) === nonce);
    };
    const words = (await this.#converse(encodeCommand(Hello, { nonce, even: 1 }), GREETING_TIMEOUT_MS, isOurs))
      .split(" ")
      .slice(1);
    if (Number(words[0]) !== PROTOCOL_VERSION) {
      const versions = `the board speaks protocol ${words[0]} and this agv speaks ${PROTOCOL_VERSION}`;
      throw new LinkError(`${this.name}: ${versions}; run agv flash, or use the agv that matches the board`);
    }
    const { bootId, reset, map, uptimeMs, macHigh: high, macLow: low, firmware } = decodeReply(Hello, words);
    const board = high === undefined || low === undefined ? undefined : formatMac({ high, low });
    const justBooted = bootId !== this.#bootId && uptimeMs >= 0 && uptimeMs <= this.clock.nowMs() - this.#greetedAtMs;
    this.#bootId = bootId;
    this.#greetedAtMs = this.clock.nowMs();
    return { board, firmware, bootId, reset, map, justBooted, outageMs: this.transport.wifi?.outageMs };
  }

  #converse(request: string, timeoutMs: number, accepts: Exchange["accepts"] = () => true): Promise<string> {
    if (this.#closed) return Promise.reject(this.#closed);
    const { clock } = this;
    const { wifi } = this.transport;
    timeoutMs += wifi?.outageMs ?? 0;
    const [command, burst] = splitRequest(request);
    const sequence = (this.#sequence = (this.#sequence + 1) % SEQUENCE_COUNT);
    const line = frame(sequence, command);
    // The waits begin when the burst has crossed the wire.
    const startMs = clock.nowMs() + burst.length * BYTE_MS;
    const burstLeftMs = (): number => Math.max(0, startMs - clock.nowMs());
    this.#writeBurst(burst);
    let tries = 0;
    let cancelRetry = (): void => {};
    const mayErase = ERASING_COMMANDS.includes(command.split(" ", 1)[0]);
    let waitsForErase = mayErase;
    this.#heardNoise = false;

    return new Promise((resolve, reject) => {
      const settle = (result: string | Error): void => {
        cancelRetry();
        this.#exchange = undefined;
        if (result instanceof Error) {
          this.#bootId = undefined;
          return reject(result);
        }
        if (tries === 1 && !mayErase) {
          this.#retryMs += (Math.max(2 * (clock.nowMs() - startMs), RETRY_MIN_MS) - this.#retryMs) / 8;
        }
        resolve(result);
      };
      const send = (): void => {
        if (clock.nowMs() - startMs >= timeoutMs) return settle(this.#silence(command));
        this.#write(line);
        const leastWaitMs = wifi ? WIFI_RETRY_MS : tries + 1 < QUICK_TRIES ? 0 : SLOW_RETRY_MS;
        const waitMs = Math.max(this.#retryMs, leastWaitMs);
        tries++;
        waitsForErase &&= tries === 1;
        cancelRetry = clock.after(
          burstLeftMs() + Math.min(waitMs, RETRY_MAX_MS) + (waitsForErase ? ERASE_WAIT_MS : 0),
          send,
        );
      };
      const stopWaitingForErase = (): void => {
        if (!waitsForErase) return;
        waitsForErase = false;
        cancelRetry();
        cancelRetry = clock.after(burstLeftMs() + this.#retryMs, send);
      };
      const repeat = (): void => {
        cancelRetry();
        this.#writeBurst(burst);
        send();
      };
      this.#exchange = { sequence, accepts, settle, stopWaitingForErase, repeat };
      send();
    });
  }

  #silence(command: string): SilenceError {
    const [name] = command.split(" ");
    const cause = this.#bootText.diagnose();
    this.#bootText.forgetReported();
    if (cause !== undefined) {
      return new SilenceError(
        `${this.name}: ${name === Hello.name ? "" : `the outcome of ${name} is unknown: `}${cause}`,
      );
    }
    if (name !== Hello.name) {
      return new SilenceError(
        `${this.name}: the board fell silent, so the outcome of ${name} is unknown; check its power and link`,
      );
    }
    if (this.transport.wifi)
      return new SilenceError(`${this.name}: the vehicle does not answer; check its power and the network`);
    return this.#heardNoise
      ? new SilenceError(`${this.name}: what answers is not an xs-agv board; check --baud, or run agv flash`)
      : new SilenceError(`${this.name}: the board does not answer; check its power and the port, or run agv flash`);
  }

  #writeBurst(burst: string): void {
    if (burst === "") return;
    const { transport } = this;
    const bytes = Uint8Array.from(`${burst}\n`, (character) => character.charCodeAt(0));
    // A block needs neither the start byte nor the line feed.
    if (transport.wifi) transport.wifi.writeBlock(bytes.subarray(1, -1));
    else transport.write(bytes);
  }

  #write(text: string): void {
    if (!this.#closed) this.transport.write(this.#encoder.encode(text));
  }

  #receive(bytes: Uint8Array): void {
    // One character a byte, because noise is not UTF-8.
    let text = this.#partialLine;
    for (let start = 0; start < bytes.length; start += CALL_ARGUMENTS_MAX) {
      text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(start, start + CALL_ARGUMENTS_MAX));
    }
    const lines = text.split(/[\r\n]/);
    this.#partialLine = (lines.pop() ?? "").slice(-LINE_BYTES_MAX);
    if (this.#partialLine.length === LINE_BYTES_MAX) this.#heardNoise = true;
    for (const line of lines) if (line !== "") this.#takeLine(line);
  }

  #takeLine(line: string): void {
    const reply = unframe(line);
    const exchange = this.#exchange;
    if (!reply) {
      this.#heardNoise = true;
      this.#bootText.hear(line);
      exchange?.stopWaitingForErase();
      return;
    }
    // A bridge or a terminal driver may echo what we send.
    if (!/^(ok|err)\b/.test(reply.body)) return;
    this.#heardNoise = false;
    this.#bootText.clear();
    if (reply.sequence === exchange?.sequence && exchange.accepts(reply.body)) exchange.settle(reply.body);
    // A second answer shows that we repeated a line too soon.
    else this.#retryMs = Math.min(this.#retryMs * 1.25, RETRY_MAX_MS);
  }

  #fail(message: string): void {
    this.#closed ??= new LinkError(message);
    this.#exchange?.settle(this.#closed);
  }
}
