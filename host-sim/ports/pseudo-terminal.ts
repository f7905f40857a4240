import { execFileSync } from "node:child_process";
import { closeSync, readSync, writeSync } from "node:fs";
import { LinkError } from "../errors.js";

interface NativePty {
  open(columns: number, rows: number): { master: number; slave: number; pty: string };
}

/** The board's end of a serial port that does not exist. It is polled, since only a read tells if a host has it open. */
export class PseudoTerminal {
  readonly path: string;
  readonly #master: number;
  readonly #buffer = new Uint8Array(4096);

  private constructor(path: string, master: number) {
    this.path = path;
    this.#master = master;
  }

  static async open(): Promise<PseudoTerminal> {
    // Its public open() wraps both ends in streams, which end for good the first time that a host closes the port.
    const { native } = (await import("node-pty")) as unknown as { native: NativePty | null };
    if (!native) throw new LinkError("this system has no pseudo-terminals; use agv sim, or run agv board under WSL");
    const { master, slave, pty } = native.open(80, 24);
    execFileSync("stty", ["raw", "-echo"], { stdio: [slave, "ignore", "ignore"] });
    closeSync(slave);
    return new PseudoTerminal(pty, master);
  }

  /** What the host has sent, or undefined while no host has the port open. */
  read(): Uint8Array | undefined {
    try {
      const count = readSync(this.#master, this.#buffer);
      return count > 0 ? this.#buffer.slice(0, count) : undefined;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === "EAGAIN" ? new Uint8Array() : undefined;
    }
  }

  /** As on a wire, what the host is not there to take is lost. */
  write(bytes: Uint8Array): void {
    try {
      if (bytes.length > 0) writeSync(this.#master, bytes);
    } catch (error) {
      if (!["EAGAIN", "EIO"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
  }
}
