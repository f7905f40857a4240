import { type ForceOption, saveFile } from "./files.js";

export interface PictureOptions extends ForceOption {
  readonly svg?: string;
  readonly png?: string;
}

/** Draws only if a picture is asked for. */
export async function savePictures(draw: () => string | Promise<string>, options: PictureOptions): Promise<void> {
  if (options.svg === undefined && options.png === undefined) return;
  const svg = await draw();
  if (options.svg !== undefined) await saveFile(options.svg, svg, options);
  if (options.png === undefined) return;
  const { pngOf } = await import("../render/png.js");
  await saveFile(options.png, await pngOf(svg), options);
}
