/** The firmware's last failure, kept across restarts. Nothing here runs in a healthy tick, so it may allocate. */
import { type Processor, ResetReason } from "../base/ports.js";
import { elapsedMs } from "../base/time.js";

export const enum CrashKind {
  None,
  /** Caught in a tick. The vehicle halted, and did not restart. */
  Exception,
  /** Thrown by a driver at boot, which led to safe mode. */
  Driver,
  /** The JavaScript engine gave up, and restarted the board. */
  Abort,
  Watchdog,
  Panic,
  Brownout,
}

export const CRASH_NAMES = Object.freeze([
  "none",
  "exception",
  "driver",
  "abort",
  "watchdog",
  "panic",
  "brownout",
] as const);

/** Starts the line that tells a terminal of a failure. */
export const CRASH_LINE_START = "crash: ";
export const CRASH_TEXT_BYTES_MAX = 216;
/** Leaves room for the place. */
const MESSAGE_BYTES_MAX = 120;
const PLACE_START = ", in ";
/** An exception that follows another this closely is taken for its consequence, and the first is kept. */
const BURST_MS = 1_000;

export interface Crash {
  readonly kind: CrashKind;
  /** The boot in which it happened. */
  readonly bootId: number;
  /** How many failures there have been since power-on, this one included. */
  readonly count: number;
  /** The message and the place, in printable ASCII. */
  readonly text: string;
}

/** What one boot leaves for the next. */
interface Retained {
  readonly bootId: number;
  readonly crash: Crash;
  /** Why the firmware restarts: an abort's text, or nothing when it was asked to. Absent until it knows. */
  readonly ending?: string;
}

const NO_CRASH = Object.freeze<Crash>({ kind: CrashKind.None, bootId: 0, count: 0, text: "" });

export class CrashReport {
  last = NO_CRASH;
  /** The boot before this one ended in `last`. */
  readonly endedLastBoot: boolean = false;
  /** A driver could not open its part in this boot. */
  driverFailed = false;
  private thrownAtMs: number | undefined = undefined;

  constructor(private readonly processor: Processor) {
    const before = readRetained(processor);
    if (before) this.last = before.crash;
    const failure = before && failureOf(processor.resetReason, before.ending);
    if (failure) {
      const { kind, text } = failure;
      this.endedLastBoot = true;
      this.keep(kind, before.bootId, text.includes(PLACE_START) ? text : withPlace(text, processor.endedIn));
    } else this.retain();
  }

  /** The last failure as a line for a terminal, without its line ending. */
  get line(): string {
    return `${CRASH_LINE_START}${CRASH_NAMES[this.last.kind]}: ${this.last.text}`;
  }

  recordDriverFailure(error: unknown): void {
    this.driverFailed = true;
    this.keep(CrashKind.Driver, this.processor.bootId, describeThrown(error));
  }

  /** False if it only continues a burst, as from a driver that throws in every tick. */
  recordException(error: unknown, nowMs: number): boolean {
    const continues = this.thrownAtMs !== undefined && elapsedMs(this.thrownAtMs, nowMs) >>> 0 < BURST_MS;
    this.thrownAtMs = nowMs;
    if (!continues) this.keep(CrashKind.Exception, this.processor.bootId, describeThrown(error));
    return !continues;
  }

  private keep(kind: CrashKind, bootId: number, text: string): void {
    this.last = { kind, bootId, count: this.last.count + 1, text };
    this.retain();
  }

  private retain(): void {
    writeRetained(this.processor, { bootId: this.processor.bootId, crash: this.last });
  }
}

/** Tells the next boot that the coming restart is no failure. */
export function expectRestart(processor: Processor): void {
  retainEnding(processor, "");
}

/** Tells the next boot why the engine gives up. `reason` is the engine's own, such as "memory full". */
export function recordAbort(processor: Processor, reason: string, exception: unknown): void {
  retainEnding(processor, exception === undefined ? printable(reason) : describeThrown(exception));
}

function retainEnding(processor: Processor, ending: string): void {
  writeRetained(processor, { bootId: processor.bootId, crash: readRetained(processor)?.crash ?? NO_CRASH, ending });
}

function readRetained(processor: Processor): Retained | undefined {
  const json = processor.retained();
  return json === undefined ? undefined : (JSON.parse(json) as Retained);
}

function writeRetained(processor: Processor, retained: Retained): void {
  // On the board, JSON.stringify throws on an object that was preloaded into flash, as NO_CRASH is.
  processor.retain(JSON.stringify({ ...retained, crash: { ...retained.crash } }));
}

function failureOf(reset: ResetReason, ending: string | undefined): Pick<Crash, "kind" | "text"> | undefined {
  switch (reset) {
    case ResetReason.Software:
      // XS skips the abort hook for a stack overflow, and the hook itself needs a little memory.
      return ending === "" ? undefined : { kind: CrashKind.Abort, text: ending ?? "out of stack or memory" };
    case ResetReason.Watchdog:
      return { kind: CrashKind.Watchdog, text: "the program hung" };
    case ResetReason.Panic:
      return { kind: CrashKind.Panic, text: "native code failed" };
    case ResetReason.Brownout:
      return { kind: CrashKind.Brownout, text: "the supply voltage dropped" };
    default:
      return undefined;
  }
}

/** A release build has no line numbers, so the place is the functions of the stack's "at name (...)" lines. */
function describeThrown(thrown: unknown): string {
  const frames = thrown instanceof Error ? (thrown.stack ?? "").split("\n").map((line) => line.trim()) : [];
  const names = frames
    .filter((frame) => frame.startsWith("at ") && frame.includes(" ("))
    .map((frame) => frame.slice("at ".length, frame.indexOf(" (")));
  return withPlace(String(thrown), names);
}

/** Names as many whole functions as fit, and a function that calls itself once. XS puts those with no name in brackets. */
function withPlace(message: string, functions: readonly string[]): string {
  const names = functions
    .filter((name, at) => name !== "" && !name.startsWith("(") && name !== functions[at - 1])
    .map((name) => name.split(".prototype").join(""));
  let text = message.slice(0, MESSAGE_BYTES_MAX);
  for (const [at, name] of names.entries()) {
    const longer = text + (at === 0 ? PLACE_START : " < ") + name;
    if (longer.length > CRASH_TEXT_BYTES_MAX) break;
    text = longer;
  }
  return printable(text);
}

/** One byte a character, on one line, and no longer in JSON. */
function printable(text: string): string {
  const isPlain = (character: string): boolean => character >= " " && character <= "~" && character !== "\\";
  return Array.from(text.slice(0, CRASH_TEXT_BYTES_MAX), (character) =>
    character === '"' ? "'" : isPlain(character) ? character : "?",
  ).join("");
}
