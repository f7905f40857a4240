/** The file in which accepted jobs outlast the host. */
import type { Job } from "./jobs.js";

export const JOB_STORE_FORMAT = "agv-jobs";
export const JOB_STORE_VERSION = 1;

export interface JobRecords {
  readonly nextId: number;
  readonly jobs: readonly Job[];
}

/** JSON, with one job to a line. */
export function formatJobStore({ nextId, jobs }: JobRecords): string {
  const head = JSON.stringify({ format: JOB_STORE_FORMAT, version: JOB_STORE_VERSION, nextId }).slice(0, -1);
  return `${head},"jobs":[${jobs.map((job) => `\n${JSON.stringify(job)}`).join(",")}\n]}\n`;
}
