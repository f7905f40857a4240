/** The second half of `npm run build`: what `tsc` does not do. */
import { chmodSync } from "node:fs";
import { join } from "node:path";

const ROOT = join(__dirname, "../../..");

chmodSync(join(ROOT, "dist/host-sim/cli/main.js"), 0o755);
