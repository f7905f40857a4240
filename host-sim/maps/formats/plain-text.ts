/** A grid typed as text: a character for each cell, cells with spaces between them, or a MATLAB matrix. */
import type { FloorMap } from "../floor-map.js";
import { fail, filledLinesOf, LETTERS, type Line, type ReadOptions, SIDE_MAX } from "../reading.js";
import { PlainGrid } from "./plain-grid.js";

/** A remark on a line of its own. After "#" it needs a word, since "# . #" is a row. */
export const COMMENT = new RegExp(`^\\s*(//|%|#+\\s+\\S*(?![xvsdg]|inf)[${LETTERS}]{2})`, "i");

export function parsePlainText(text: string, name: string, options: ReadOptions): FloorMap {
  const grid = new PlainGrid(name, options);
  for (const line of filledLinesOf(text, name)) {
    if (COMMENT.test(line.text)) continue;
    const row = line.text.trimStart();
    const indent = line.text.length - row.length;
    // One number or word on a line is one cell; "1.000" is not five.
    if (/\s|^inf$|^\d\.\d+e[-+]\d+$/i.test(row)) addWords(grid, line, line.text, 0);
    else grid.addRow(row, (x) => ({ name, line: line.line, column: indent + x + 1 }));
  }
  return grid.finish();
}

/** `costs = [1 1 Inf; 1 2 1];` with rows ended by semicolons or line ends. */
export function parseMatrix(text: string, name: string, options: ReadOptions): FloorMap {
  const grid = new PlainGrid(name, options);
  let isOpen = false;
  for (const line of filledLinesOf(text, name)) {
    const code = line.text.split("%", 1)[0];
    let start = isOpen ? 0 : code.indexOf("[") + 1;
    if (!isOpen && start === 0) continue;
    isOpen = true;
    const close = code.indexOf("]", start);
    for (const row of code.slice(start, close < 0 ? undefined : close).split(";", SIDE_MAX + 2)) {
      if (/[^\s.]/.test(row)) addWords(grid, line, row.replaceAll(",", " "), start, false);
      start += row.length + 1;
    }
    if (close >= 0) return grid.finish();
  }
  fail({ name }, "the matrix has no closing ]; the file may be cut short");
}

function addWords(grid: PlainGrid, { name, line }: Line, text: string, offset: number, mayBeTitle = true): void {
  const columnOf = (index: number): number => {
    let count = 0;
    for (const word of text.matchAll(/\S+/g)) if (count++ === index) return offset + word.index + 1;
    return offset + text.length + 1;
  };
  grid.addRow(text.trim().split(/\s+/, SIDE_MAX + 1), (x) => ({ name, line, column: columnOf(x) }), mayBeTitle);
}
