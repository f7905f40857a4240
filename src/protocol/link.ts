import { LINE_BYTES_MAX } from "../base/limits.js";
import type { SerialLine } from "../base/ports.js";
import type { EventLog, EventRecord } from "../navigation/event-log.js";
import { Access, int } from "./command.js";
import type { Binding, Dispatcher } from "./dispatcher.js";
import { LineKind, LineReader, type StopSignal } from "./line-reader.js";
import { LineWriter, NO_SEQUENCE } from "./line-writer.js";
import { Hello, Help, Log } from "./messages.js";
import { Refusal, REFUSAL_NAMES } from "./refusals.js";

export const SEQUENCE_COUNT = 256;

const SEQUENCE = int(0, SEQUENCE_COUNT - 1);
const OK = "ok";
const ERROR = "err";
const EVENT = "event";

/** A reply for a person names its fields, so it is longer than any line that has to be received. */
const TYPED_BYTES_MAX = 320;
/** Taking in a whole FIFO and serving a full line would together overrun the tick. */
const BYTES_PER_TICK_MAX = LINE_BYTES_MAX * 1.25;

/** One serial port's end of the protocol. A checked command runs at most once, however often it arrives. */
export class Link {
  /** How many bytes arrived in this tick. */
  receivedBytes = 0;

  readonly #line: SerialLine;
  readonly #dispatcher: Dispatcher;
  readonly #log: EventLog;
  readonly #incoming = new Uint8Array(LINE_BYTES_MAX);
  readonly #reader = new LineReader();
  /** The reply to the last checked command, kept for a repeat, and every other line. */
  readonly #reply: LineWriter;
  readonly #other: LineWriter;
  readonly #event: EventRecord = { number: 0, timeMs: 0, kind: 0, x: 0, y: 0, z: 0, first: 0, second: 0 };
  #sending: LineWriter | undefined = undefined;
  /** NO_SEQUENCE until a host has greeted this boot, so that a command repeated across a reboot cannot run twice. */
  #sequence = NO_SEQUENCE;
  #checksum = 0;
  /** The next line of `help`, and the next event to show a person, or -1. */
  #helpLine = -1;
  #nextEvent = -1;

  constructor(line: SerialLine, dispatcher: Dispatcher, log: EventLog) {
    this.#line = line;
    this.#dispatcher = dispatcher;
    this.#log = log;
    this.#reply = new LineWriter(LINE_BYTES_MAX, dispatcher.payload);
    this.#other = new LineWriter(TYPED_BYTES_MAX, dispatcher.payload);
  }

  /** Empties the receive FIFO, and returns any request to stop. */
  receive(): StopSignal {
    const reader = this.#reader;
    reader.receive(this.#incoming, (this.receivedBytes = this.#line.read(this.#incoming)));
    return reader.takeStop();
  }

  /** Answers at most one line. Returns true if it built one. */
  serve(): boolean {
    if (!this.#flush()) return false;
    const waitingBytes = this.#reader.waitingBytes;
    if (this.#helpLine >= 0) this.#writeHelp();
    else if (waitingBytes >= 0) {
      if (waitingBytes + this.receivedBytes > BYTES_PER_TICK_MAX) return false;
      this.#answer();
    } else if (this.#nextEvent >= 0 && this.#nextEvent < this.#log.count) this.#writeEvent();
    else return false;
    this.#flush();
    return true;
  }

  #flush(): boolean {
    if (this.#sending?.flush(this.#line)) this.#sending = undefined;
    return this.#sending === undefined;
  }

  #answer(): void {
    const reader = this.#reader;
    reader.next();
    this.#dispatcher.detail = undefined;
    this.#dispatcher.parser.begin(reader.bytes, reader.start, reader.end);
    if (reader.kind === LineKind.Checked) this.#answerProgram();
    else if (reader.kind === LineKind.Typed) this.#answerPerson();
    else this.#refuse(this.#other, NO_SEQUENCE, reader.kind === LineKind.Damaged ? Refusal.Damaged : Refusal.TooLong);
  }

  #answerPerson(): void {
    const dispatcher = this.#dispatcher;
    if (dispatcher.parser.atEnd) return;
    const binding = dispatcher.lookUp();
    if (dispatcher.held && binding?.command.access === Access.Change) {
      return this.#refuse(this.#other, NO_SEQUENCE, Refusal.LinkHeld);
    }
    if (binding !== undefined && this.#nextEvent < 0) this.#nextEvent = this.#log.count;
    if (binding?.command === Help) this.#helpLine = 0;
    this.#run(this.#other, NO_SEQUENCE, binding);
  }

  #answerProgram(): void {
    const dispatcher = this.#dispatcher;
    const sequence = dispatcher.parser.take(SEQUENCE);
    if (Number.isNaN(sequence)) return this.#refuse(this.#other, NO_SEQUENCE, Refusal.Damaged);
    const binding = dispatcher.lookUp();
    const access = binding?.command.access;
    dispatcher.hearProgram();
    this.#nextEvent = -1;

    if (binding?.command !== Hello) {
      if (this.#sequence === NO_SEQUENCE) {
        if (access === Access.Stop) return this.#run(this.#other, sequence, binding);
        return this.#refuse(this.#other, sequence, Refusal.NoSession);
      }
      const ahead = (sequence - this.#sequence) & (SEQUENCE_COUNT - 1);
      const repeated = ahead === 0 && this.#reader.checksum === this.#checksum;
      if (repeated && access !== Access.Read) return (this.#sending = this.#reply).resend();
      if (!repeated && (ahead === 0 || ahead >= SEQUENCE_COUNT / 2))
        return this.#refuse(this.#other, sequence, Refusal.Stale);
    }
    this.#sequence = sequence;
    this.#checksum = this.#reader.checksum;
    // If the command throws, a repeat must not be given the reply to the one before.
    this.#reply.discard();
    this.#run(this.#reply, sequence, binding);
  }

  #run(writer: LineWriter, sequence: number, binding: Binding | undefined): void {
    if (binding === undefined) return this.#refuse(writer, sequence, Refusal.UnknownCommand);
    const refusal = this.#dispatcher.run(binding);
    if (refusal !== Refusal.None) return this.#refuse(writer, sequence, refusal);
    writer.begin(sequence, OK);
    writer.reply(binding.command, binding.reply);
    this.#send(writer);
  }

  #refuse(writer: LineWriter, sequence: number, refusal: Refusal): void {
    const detail = this.#dispatcher.detail;
    writer.begin(sequence, ERROR);
    writer.word(REFUSAL_NAMES[refusal]);
    if (detail !== undefined) writer.word(detail);
    this.#send(writer);
  }

  #writeHelp(): void {
    const bindings = this.#dispatcher.bindings;
    const command = bindings[this.#helpLine].command;
    if (++this.#helpLine === bindings.length) this.#helpLine = -1;
    this.#other.begin(NO_SEQUENCE, command.name);
    this.#other.usage(command);
    this.#send(this.#other);
  }

  #writeEvent(): void {
    const event = this.#event;
    this.#log.read(this.#nextEvent, event);
    this.#nextEvent = event.number + 1;
    this.#other.begin(NO_SEQUENCE, EVENT);
    this.#other.reply(Log, event);
    this.#send(this.#other);
  }

  #send(writer: LineWriter): void {
    writer.end();
    this.#sending = writer;
  }
}
