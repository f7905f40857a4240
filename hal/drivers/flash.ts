import type { Flash } from "../../src/base/ports.js";
import type { Platform } from "../io.js";

export const PARTITION_NAME = "agv";

/** One mapping lasts for good: ESP-IDF flushes the cache after every write or erase of a range that is mapped. */
export function openFlash(platform: Platform): Flash {
  const partition = new platform.Flash(PARTITION_NAME);
  return {
    contents: partition.map(),
    erase: (block) => partition.erase(block),
    write(offset, byteCount, source) {
      // The SDK throws on an empty write.
      if (byteCount > 0) partition.write(offset, byteCount, source);
    },
  };
}
