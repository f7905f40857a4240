/** The second half of `npm run build`: what `tsc` does not do. */
import { chmodSync, cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bundleForXs } from "../xs/bundle.js";
import { filesIn } from "../xs/compile.js";

const ROOT = join(__dirname, "../../..");
const GUESTS = join(ROOT, "host-sim/xs/guests");

chmodSync(join(ROOT, "dist/host-sim/cli/main.js"), 0o755);
cpSync(join(ROOT, "host-sim/xs/host"), join(ROOT, "dist/host-sim/xs/host"), { recursive: true });

// Bundled now, so that an installed `agv` needs no bundler.
mkdirSync(join(ROOT, "dist/xs"), { recursive: true });
for (const guest of existsSync(GUESTS) ? filesIn(GUESTS, /\.ts$/) : []) {
  writeFileSync(join(ROOT, "dist/xs", `${basename(guest, ".ts")}.js`), bundleForXs(guest));
}
