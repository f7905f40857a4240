import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../errors.js";
import { compileHost, filesIn, xsnapFolder } from "./compile.js";
import { startEngine, type Xs } from "./engine.js";

/** These decide the layout of the engine's structures, so they must be the ones in xsnap's makefile. */
const XSNAP_DEFINES = ["mxLockdown", "mxMetering", "mxDebug", "mxNoConsole", "mxBoundsCheck", "mxSnapshot"];

/** Runs a script in XS at this computer's own speed. */
export async function startXs(script: string): Promise<Xs> {
  return startEngine(await nativeHost(), [], script);
}

/** Runs `host-sim/xs/guests/NAME.ts`, as `npm run build` bundled it. */
export async function startGuest(name: string): Promise<Xs> {
  return startXs(readFileSync(join(__dirname, "../../xs", `${name}.js`), "utf8"));
}

/**
 * xsnap compiles the engine as it installs. Its own program cannot tell what a script allocates, so ours is linked to
 * the same object files, which takes under a second.
 */
function nativeHost(): Promise<string> {
  const xsnap = join(xsnapFolder(), "xsnap-native/xsnap");
  const objects = join(xsnap, "build/tmp", process.platform === "darwin" ? "mac" : "lin", "release/xsnap-worker");
  if (!existsSync(objects)) throw new InputError('the XS engine is not compiled: run "npm rebuild @agoric/xsnap"');
  return compileHost(
    process.env.CC || "cc",
    [
      "-O1",
      "-pthread",
      `-DXSPLATFORM="${join(xsnap, "sources/xsnapPlatform.h")}"`,
      ...XSNAP_DEFINES.map((name) => `-D${name}=1`),
    ],
    filesIn(objects, /(?<!xsnap-worker)\.o$/),
  );
}
