import { CORRECT, WRONG } from "../../state/sheet";
import type { Emphasis, Store } from "../../state/store";
import { css, type Palette, shade, textOn } from "../../ui/colour";
import * as format from "../../ui/format";
import type { Cell } from "../../wire";
import type { Context } from "../context";
import { OUTCOME_TITLES } from "../words";

/** The grid as it stands on screen, where the axes may be swapped. */
export function layoutOf(store: Store) {
  const { actual, predicted, of } = store.lines.value;
  const isSwapped = store.settings.transpose.value;
  /** Turns (down, across) into (row, column), and back. */
  const turn = <Item>(one: Item, other: Item): [Item, Item] =>
    isSwapped ? [other, one] : [one, other];
  // Rows to review lie between the two classes, as their scores do.
  const isBetween = store.isBand.value && predicted.length === 3;
  const [down, across] = turn(actual, isBetween ? [0, 2, 1].map((at) => predicted[at]) : predicted);
  const cellAt = (y: number, x: number): Cell => turn(down[y], across[x]);
  const titles = turn("Actual", "Predicted");
  return {
    down,
    across,
    turn,
    titles,
    label: `${titles[0]} classes down, ${titles[1].toLowerCase()} classes across`,
    cellAt,
    /** The row and the column of the sheet. */
    linesAt: (y: number, x: number) => cellAt(y, x).map((code) => of[code]) as Cell,
  };
}

interface Paint {
  text: string;
  background: string;
  colour: string;
  /** Set on a cell with nothing in it, which shows a dot. */
  isBlank: boolean;
  isLit: boolean;
}

export interface Look {
  palette: Palette;
  emphasis: Emphasis | null;
}

/** The theme, with emphasis on what is pointed at, or else the selected class's row and column. */
export function screenLook(store: Context): Look {
  const code = store.settings.selected_class.value;
  const ofClass = (cell: Cell) => Number(cell.includes(code as number));
  return {
    palette: store.palette.value,
    emphasis: store.emphasis.value ?? (code === null || store.size.value <= 2 ? null : ofClass),
  };
}

/** How any cell looks now. Every grid and every saved picture draws with this. */
export function painter(store: Store, { palette, emphasis }: Look) {
  const sheet = store.sheet.value;
  const { cells } = sheet.now;
  const write = sheet.normalize ? format.percent : format.count;
  return (row: number, column: number, place = cells.find(row, column)): Paint => {
    const value = sheet.value(row, column, place);
    const level = emphasis?.([cells.lines.actual[row], cells.lines.predicted[column]]) ?? 1;
    const fill = value && level ? shade(palette, sheet.kinds[place], sheet.strengths[place]) : null;
    // The background against itself has no count, not even zero.
    const isVoid =
      cells.lines.hasBackground && Math.min(row, column) === cells.lines.actual.length - 1;
    return {
      text: isVoid ? "" : sheet.before ? format.change(value, write) : write(value),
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
  const outcome = store.outcome(cell);
  const change = sheet.before && sheet.value(lines.of[cell[0]], lines.of[cell[1]]);
  const kind = sheet.kinds[sheet.now.cells.find(lines.of[cell[0]], lines.of[cell[1]])];
  return [
    `Actual ${store.name(cell[0])}, predicted ${store.name(cell[1])}: ${text || "not counted"}`,
    outcome && OUTCOME_TITLES[outcome],
    change && { [CORRECT]: "better", [WRONG]: "worse" }[kind],
  ]
    .filter(Boolean)
    .join(", ");
}
