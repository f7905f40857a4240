import { Loan } from "../scenarios/loan.js";
import { lockerFor } from "../scenarios/locker.js";
import { type PortOptions, withClient } from "./board-link.js";
import { catchingInterrupt } from "./interrupts.js";
import { remark } from "./output.js";

/** Lends the board on the port to `use`. Ctrl-C ends that early, and the board's own contents are still put back. */
export function withBorrowedBoard<Result>(options: PortOptions, use: (loan: Loan) => Promise<Result>): Promise<Result> {
  const interruption = new AbortController();
  const interrupt = (): void => {
    remark("agv: putting the board back as it was");
    interruption.abort();
  };
  let moving: string | undefined;
  const onProgress = (item: string, doneBytes: number, totalBytes: number): void => {
    if (totalBytes > 4_096 && item !== moving) remark(`Copying the ${item}, ${totalBytes} bytes ...`);
    moving = doneBytes < totalBytes ? item : undefined;
  };
  const loanOptions = { locker: lockerFor(options.port), signal: interruption.signal, onProgress };
  return withClient(options, (client) => catchingInterrupt(interrupt, () => Loan.during(client, loanOptions, use)));
}
