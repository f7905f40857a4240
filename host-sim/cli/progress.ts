import { SingleBar } from "cli-progress";

/** A new label starts a new bar. */
type Update = (label: string, done: number, total: number) => void;

/** A bar on standard error. Where that is not a terminal, long work gets a line every few seconds instead. */
export async function withProgress<Result>(unit: string, work: (update: Update) => Promise<Result>): Promise<Result> {
  const format = `{label} {bar} {value}/{total} ${unit}, {eta_formatted} left`;
  const bar = new SingleBar({ format, barsize: 24, clearOnComplete: true, noTTYOutput: true, notTTYSchedule: 5_000 });
  const quietUntilMs = performance.now() + (process.stderr.isTTY ? 0 : 5_000);
  let shown: string | undefined;
  try {
    return await work((label, done, total) => {
      if (label === shown) return bar.update(done);
      if (performance.now() < quietUntilMs) return;
      bar.stop();
      bar.start(total, done, { label: (shown = label) });
    });
  } finally {
    bar.stop();
  }
}
