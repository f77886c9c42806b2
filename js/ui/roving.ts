import { listen } from "../scope";

const STEPS: Record<string, [down: number, across: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** Lets the arrow keys move among the cells of a table, so that it takes one stop of the Tab key. */
export function withArrowKeys<Box extends HTMLElement>(box: Box): Box {
  listen<KeyboardEvent>(box, "keydown", (event) => {
    const step = STEPS[event.key];
    const cell = (event.target as Element).closest<HTMLTableCellElement>("td, th");
    const row = cell?.parentElement as HTMLTableRowElement | undefined;
    if (!step || !cell || !row) return;
    const next =
      row.closest("table")?.rows[row.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
    (next?.querySelector("button") ?? next)?.focus();
    event.preventDefault();
  });
  return box;
}
