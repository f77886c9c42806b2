import { CORRECT, WRONG } from "../../state/sheet";
import { outcomeOf, type Store } from "../../state/store";
import { css, shade, textOn } from "../../ui/colour";
import * as format from "../../ui/format";
import type { Cell } from "../../wire";

export const OUTCOME_NAMES = {
  tp: "True positive",
  fn: "False negative · Type II",
  fp: "False positive · Type I",
  tn: "True negative",
};

export const OUTCOME_MEANINGS = {
  tp: "True positives, or hits",
  fn: "False negatives, or misses",
  fp: "False positives, or false alarms",
  tn: "True negatives, rightly left alone",
};

/** The grid as it stands on screen, where the axes may be swapped. */
export function frameOf(store: Store) {
  const { actual, predicted } = store.lines.value;
  const isSwapped = store.settings.transpose.value;
  /** Turns (down, across) into (row, column), and back. */
  const turn = <Item>(one: Item, other: Item): [Item, Item] =>
    isSwapped ? [other, one] : [one, other];
  const [down, across] = turn(actual, predicted);
  return {
    down,
    across,
    turn,
    titles: turn("Actual", "Predicted"),
    cellAt: (y: number, x: number): Cell => turn(down[y], across[x]),
  };
}
export type GridFrame = ReturnType<typeof frameOf>;

export interface Paint {
  text: string;
  background: string;
  colour: string;
  /** Set on a cell with nothing in it, which shows a dot. */
  isBlank: boolean;
  isLit: boolean;
}

/** What is pointed at, or else the selected class's row and column. */
export function currentEmphasis(store: Store) {
  const code = store.settings.selected_class.value;
  const ofClass = (cell: Cell) => Number(cell.includes(code as number));
  return store.emphasis.value ?? (code === null || store.size.value <= 2 ? null : ofClass);
}

/** How any cell looks now. Every grid and every saved picture draws with this. */
export function painter(
  store: Store,
  palette = store.palette.value,
  emphasis = currentEmphasis(store),
) {
  const sheet = store.sheet.value;
  const { cells } = sheet.now;
  const write = sheet.normalize ? format.percent : format.count;
  return (row: number, column: number, place = cells.find(row, column)): Paint => {
    const value = sheet.value(row, column, place);
    const level = emphasis?.([cells.lines.actual[row], cells.lines.predicted[column]]) ?? 1;
    const fill = value && level ? shade(palette, sheet.kinds[place], sheet.strengths[place]) : null;
    return {
      text: sheet.before ? format.change(value, write) : write(value),
      background: fill ? css(fill) : palette.empty,
      colour: fill ? textOn(fill) : palette.muted,
      isBlank: value === 0,
      isLit: level > 1,
    };
  };
}

/** What a screen reader says of a cell. */
export function cellLabel(store: Store, cell: Cell, text: string): string {
  const sheet = store.sheet.value;
  const { lines } = sheet.now.cells;
  const positive = store.positive.value;
  const change = sheet.before && sheet.value(lines.of[cell[0]], lines.of[cell[1]]);
  const kind = sheet.kinds[sheet.now.cells.find(lines.of[cell[0]], lines.of[cell[1]])];
  return [
    `Actual ${store.name(cell[0])}, predicted ${store.name(cell[1])}: ${text}`,
    positive !== null && cell[1] < 2 && OUTCOME_NAMES[outcomeOf(cell, positive)],
    change && { [CORRECT]: "better", [WRONG]: "worse" }[kind],
  ]
    .filter(Boolean)
    .join(", ");
}
