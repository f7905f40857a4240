/** Borrowing a user's board: other contents are stored on it for a while, and its own are then put back. */
import { DEFAULT_SETTINGS, SETTINGS, type Settings } from "../../hal/wiring.js";
import { Feed, Info, Sensors, Stop } from "../../src/protocol/messages.js";
import { decodeSettings, encodeSettings } from "../../src/settings/stored.js";
import { type Client, RefusedError } from "../client/client.js";
import { checksumOf, describeItem, fetchItem, type OnProgress, storeItem } from "../client/items.js";
import { boardImageOf, uploadIndex, uploadMap } from "../client/upload.js";
import { JobError } from "../errors.js";
import type { FloorMap } from "../maps/floor-map.js";
import { decodeImage } from "../maps/image.js";
import { readSettings, restartBoard } from "../setup/board-settings.js";

const LENT_ITEMS = ["map", "settings", "mission"] as const;
export type LentItem = (typeof LENT_ITEMS)[number];

/** What a board held before the loan. An item is listed once it is about to be replaced. */
export interface Belongings {
  /** No bytes mean that it held none. */
  readonly items: Partial<Record<LentItem, Uint8Array>>;
  /** Whether its map had an index, which is built again rather than copied. */
  indexed?: boolean;
  /** Of all that has been stored in their place. */
  readonly checksums: number[];
}

/** Keeps the belongings where they outlast a program that is killed, or a cable that is pulled. */
export interface Locker {
  read(): Promise<Belongings | undefined>;
  write(belongings: Belongings): Promise<void>;
  empty(): Promise<void>;
}

export interface LoanOptions {
  readonly locker?: Locker;
  readonly onProgress?: OnProgress;
  /** Ends the loan early, with everything put back. */
  readonly signal?: { readonly aborted: boolean };
}

const NOTHING = new Uint8Array();
const FEEDS_TO_REST_MAX = 200;

export function ignoreRefusal(error: unknown): void {
  if (!(error instanceof RefusedError)) throw error;
}

export class Loan {
  readonly client: Client;
  /** The board's own. */
  settings: Settings = DEFAULT_SETTINGS;
  readonly #options: LoanOptions;
  readonly #belongings: Belongings = { items: {}, checksums: [] };

  private constructor(client: Client, options: LoanOptions) {
    this.client = client;
    this.#options = options;
  }

  /** However `use` ends, the board is left with its own contents and off the test rig, if it can still be reached. */
  static async during<Result>(
    client: Client,
    options: LoanOptions,
    use: (loan: Loan) => Promise<Result>,
  ): Promise<Result> {
    const loan = new Loan(client, options);
    await loan.#begin();
    try {
      return await use(loan);
    } finally {
      await loan.#end().catch((error: unknown) => loan.#explainUnreturned(error));
    }
  }

  /** Whether anything on the board has been replaced. */
  get changed(): boolean {
    return Object.keys(this.#belongings.items).length > 0;
  }

  checkInterrupted(): void {
    if (this.#options.signal?.aborted) throw new JobError("interrupted");
  }

  /** Stores whatever the board does not hold already. Settings take effect at the next restart. */
  async install(contents: { map: FloorMap; settings?: Settings; mission?: Uint8Array }): Promise<void> {
    const { map, settings, mission } = contents;
    const { client } = this;
    const onProgress: OnProgress = (...progress) => {
      this.checkInterrupted();
      this.#options.onProgress?.(...progress);
    };
    this.checkInterrupted();
    await this.#leaveRig();
    const own = encodeSettings(SETTINGS, this.settings);
    const wanted = settings && encodeSettings(SETTINGS, settings);
    // A board without stored settings runs on the defaults, and need not be sent them.
    if (wanted && (this.#belongings.items.settings || checksumOf(wanted) !== checksumOf(own))) {
      if (await this.#makeRoom("settings", wanted)) {
        await storeItem(client, "settings", wanted, onProgress);
        // The smallest cell that the board takes depends on the settings in force.
        await this.restart();
      }
    }
    if (mission && (await this.#makeRoom("mission", mission))) await storeItem(client, "mission", mission, onProgress);
    if (await this.#makeRoom("map", boardImageOf(map))) {
      await uploadMap(client, map, onProgress);
      await uploadIndex(client, map, onProgress);
    }
  }

  /** Resolves once the new boot has checked what it holds. */
  async restart(): Promise<void> {
    await this.#restOnRig();
    await restartBoard(this.client);
    await describeItem(this.client, "index");
  }

  async #begin(): Promise<void> {
    const { client } = this;
    const { items, checksums } = this.#belongings;
    // What an earlier loan failed to put back is still owed, unless the user has stored something else since.
    const owed = await this.#options.locker?.read();
    for (const item of LENT_ITEMS) {
      const { state, checksum } = await describeItem(client, item);
      if (!owed?.items[item] || state === "empty" || !owed.checksums.includes(checksum)) continue;
      items[item] = owed.items[item];
      checksums.push(checksum);
      if (item === "map") this.#belongings.indexed = owed.indexed;
    }
    if (!items.settings) this.settings = await readSettings(client);
    else if (items.settings.length > 0) this.settings = decodeSettings(SETTINGS, items.settings);
  }

  /** Saves the board's own item before it is first replaced. False if the board holds these very bytes. */
  async #makeRoom(item: LentItem, bytes: Uint8Array): Promise<boolean> {
    const { client } = this;
    const belongings = this.#belongings;
    const stored = await describeItem(client, item);
    await describeItem(client, "index");
    if (stored.state === "ready" && stored.checksum === checksumOf(bytes)) return false;
    if (item === "map") belongings.indexed ??= (await client.send(Info)).indexed === 1;
    belongings.items[item] ??= (await fetchItem(client, item, this.#options.onProgress)) ?? NOTHING;
    belongings.checksums.push(checksumOf(bytes));
    await this.#options.locker?.write(belongings);
    return true;
  }

  async #leaveRig(): Promise<void> {
    if ((await this.client.send(Info)).rig) await this.restart();
  }

  /** On the rig a job ends only in a tick, and a tick comes only with a feed. */
  async #restOnRig(): Promise<void> {
    const { client } = this;
    if (!(await client.send(Info)).rig) return;
    await client.send(Stop);
    const { batteryMv } = await client.status();
    const senses = { ...(await client.send(Sensors)), batteryMv, tag: "none" as const };
    for (let feeds = 0; feeds < FEEDS_TO_REST_MAX; feeds++) {
      if ((await client.send(Feed, senses)).motors === "off") return;
    }
  }

  async #end(): Promise<void> {
    const { client } = this;
    const { onProgress, locker } = this.#options;
    const { items, indexed } = this.#belongings;
    await client.greet();
    await this.#leaveRig();
    for (const item of LENT_ITEMS) {
      const bytes = items[item];
      const { state, checksum } = await describeItem(client, item);
      const isBack = bytes?.length ? state === "ready" && checksum === checksumOf(bytes) : state === "empty";
      if (bytes && !isBack) await storeItem(client, item, bytes, onProgress);
    }
    if (items.map && indexed) await this.#returnIndex(items.map);
    else if (items.map) await storeItem(client, "index", NOTHING);
    if (items.settings) await this.restart();
    await locker?.empty();
  }

  /** A board that never took the other map's index, such as one that was too busy to, still has its own. */
  async #returnIndex(image: Uint8Array): Promise<void> {
    const { client } = this;
    await describeItem(client, "index");
    if (!(await client.send(Info)).indexed) await uploadIndex(client, decodeImage(image), this.#options.onProgress);
  }

  #explainUnreturned(error: unknown): never {
    if (this.changed && error instanceof Error) {
      const names = Object.keys(this.#belongings.items).join(" and ");
      const remedy = this.#options.locker ? "run this command again to finish" : "store them again";
      error.message += ` (the board may still hold the test's ${names} in place of its own; ${remedy})`;
    }
    throw error;
  }
}
