import { type Signal, untracked } from "@preact/signals-core";
import { clamp } from "../../numbers";
import { watch } from "../../scope";
import { isSame } from "../../state/same";
import { outcomeOf } from "../../state/store";
import {
  type Attributes,
  type Child,
  div,
  focusedIn,
  h,
  setAttribute,
  setText,
} from "../../ui/dom";
import * as format from "../../ui/format";
import type { Cell } from "../../wire";
import type { Context } from "../context";
import { editing } from "../features/editing";
import { hasCounts } from "../values";
import { counted, OUTCOME_MEANINGS, OUTCOME_NAMES, OUTCOME_TITLES } from "../words";
import { cellLabel, layoutOf, painter, screenLook } from "./cell";
import { classHeader, dropTarget } from "./headers";
import { type Cursor, gridKeys, KEY_HELP } from "./keys";
import type { TableSizes } from "./measure";

interface Slot {
  element: HTMLElement;
  cell: Cell;
  texts: Text[];
  style?: string;
}

/** The grid as elements, for as many classes as can each show their numbers. */
export function tableGrid(store: Context, sizes: TableSizes, cursor: Signal<Cursor>): HTMLElement {
  const { down, across, cellAt, titles, label } = layoutOf(store);
  const { isLarge, totalWidth, pitch, rowPitch, gap } = sizes;
  const isTight = pitch < 140;
  const drop = dropTarget();
  const slots: Slot[] = [];
  const here = (y: number, x: number): Attributes => ({
    tabindex: -1,
    "data-at": `${y},${x}`,
    "data-key": "cursor",
    onfocusin() {
      if (!isSame(cursor.peek(), [y, x])) cursor.value = [y, x];
    },
  });

  const cellElement = (y: number, x: number) => {
    const cell = cellAt(y, x);
    const texts = [new Text(), new Text(), new Text()];
    const outcome = isLarge && store.outcome(cell);
    const element = h(
      "div",
      {
        role: "gridcell",
        class: "cmw-cell",
        title:
          outcome &&
          `${OUTCOME_MEANINGS[outcome]}: actually ${store.name(cell[0])}, predicted ${store.name(cell[1])}`,
        onclick: () => store.select(cell),
        ...editing(store, cell),
        ...here(y, x),
      },
      outcome && div("cmw-small", (isTight ? OUTCOME_NAMES : OUTCOME_TITLES)[outcome]),
      isLarge && !outcome && store.isBand.value && div("cmw-small", "To review"),
      texts.map(
        (text, line) =>
          (!line || (line === 1 ? isLarge : sizes.showsCosts)) &&
          div(line ? "cmw-small" : "cmw-count", text),
      ),
    );
    slots.push({ element, cell, texts });
    return element;
  };
  const total = (code: number | null, isRow: boolean) =>
    h("div", { role: "gridcell", class: "cmw-total" }, () => {
      if (!hasCounts(store)) return "–";
      const [now, before] = [store.sheet.value.now, store.sheet.value.before].map((tally) => {
        const totals =
          isRow !== store.settings.transpose.value ? tally?.rowTotals : tally?.columnTotals;
        return code === null ? tally?.total : totals?.[store.lines.value.of[code]];
      }) as [number, number?];
      return before === undefined || before === now || store.link.state.value.apart || !isLarge
        ? format.count(now)
        : `${format.count(now)} (${format.change(now - before, format.count)})`;
    });
  const row = (...content: Child[]) => h("div", { role: "row" }, content);
  const axisTitle = (role: string, text: string) => h("div", { role, class: "cmw-axis" }, text);

  const columns = `${sizes.names}px repeat(${across.length},${pitch - gap}px) ${totalWidth ? `${totalWidth - gap}px` : ""}`;
  const lengths = Object.entries({
    height: rowPitch - gap,
    gap,
    head: sizes.head - gap,
    digits: sizes.fontSize,
    letters: sizes.headSize,
  });
  const grid = h(
    "div",
    {
      role: "grid",
      class: `cmw-table${isLarge ? " cmw-large" : ""}`,
      "data-heads": sizes.isSlanted ? "slanted" : sizes.isClipped ? "clipped" : "upright",
      "data-slants-last": sizes.slantsLast,
      "data-low": sizes.isLow,
      "data-scrolls": sizes.scrolls,
      "data-tight": rowPitch < 24 || pitch < 32,
      "aria-label": label,
      "aria-description": KEY_HELP,
      style: `--columns:${columns};${lengths.map(([name, pixels]) => `--${name}:${pixels}px`).join(";")}`,
      onkeydown: gridKeys(store, cursor, -1),
    },
    row(
      axisTitle("columnheader", titles[0]),
      across.map((code, x) => classHeader(store, code, false, () => pitch, drop, here(-1, x))),
      totalWidth > 0 && axisTitle("columnheader", "Total"),
    ),
    down.map((code, y) =>
      row(
        classHeader(store, code, true, () => rowPitch, drop, here(y, -1), down[y - 1]),
        across.map((_, x) => cellElement(y, x)),
        totalWidth > 0 && total(code, true),
      ),
    ),
    row(
      axisTitle("rowheader", "Total"),
      across.map((code) => total(code, false)),
      totalWidth > 0 && total(null, false),
    ),
  );

  watch(() => paintCells(store, slots, isLarge));
  watch(() => {
    const [y, x] = cursor.value;
    const at = `${clamp(y, -1, down.length - 1)},${clamp(x, -1, across.length - 1)}`;
    for (const element of grid.querySelectorAll<HTMLElement>("[data-at]")) {
      const isHere = element.dataset.at === at;
      element.tabIndex = isHere ? 0 : -1;
      setAttribute(element, "data-key", isHere ? "cursor" : "cursor-was");
      if (isHere && focusedIn(grid)) untracked(() => element.focus());
    }
  });
  const titleBox = `left:${sizes.names}px;width:${across.length * pitch}px;top:${sizes.isSlanted ? 0 : 12}px`;
  return div(
    "cmw-sheet",
    h("div", { class: "cmw-axis cmw-over", style: titleBox, "aria-hidden": true }, titles[1]),
    grid,
  );
}

/** A name that is a number cannot follow a percentage, as in "12% of 1". */
function nameOfRows(store: Context, code: number): string {
  const name = store.name(code);
  return /^\W?\d/.test(name) ? `class ${name}` : name;
}

function paintCells(store: Context, slots: Slot[], isLarge: boolean) {
  const paint = painter(store, screenLook(store));
  const sheet = store.sheet.value;
  const { now, normalize } = sheet;
  const [chosen, code] = [store.settings.selected_cell.value, store.settings.selected_class.value];
  for (const slot of slots) {
    const { element, cell, texts } = slot;
    const [row, column] = cell.map((each) => now.cells.lines.of[each]);
    const place = now.cells.find(row, column);
    const { text, background, colour, isBlank, isLit } = paint(row, column, place);
    setText(texts[0], isBlank && !isLarge && text ? "·" : text);
    if (isLarge && text && hasCounts(store)) {
      const own = format.count(now.counts[place] ?? 0);
      const share =
        cell[0] === store.size.value
          ? "false finds"
          : `${format.percent(now.value(row, column, place, "true"))} of ${nameOfRows(store, cell[0])}`;
      setText(
        texts[1],
        sheet.before ? `now ${own}` : normalize ? counted(store, now.counts[place] ?? 0) : share,
      );
    }
    const cost = now.costs?.[place];
    setText(
      texts[2],
      cost
        ? `${cost < 0 ? "gain" : "cost"} ${format.count(Math.abs(cost) < 100 ? Math.abs(cost) : Math.round(Math.abs(cost)))}`
        : now.costs
          ? "\xa0"
          : "",
    );
    const style = `background:${background};color:${colour}`;
    if (style !== slot.style) element.style.cssText = slot.style = style;
    setAttribute(element, "aria-label", cellLabel(store, cell, text));
    setAttribute(element, "aria-selected", chosen?.[0] === cell[0] && chosen[1] === cell[1]);
    setAttribute(element, "data-lit", isLit);
    setAttribute(element, "data-region", code !== null && outcomeOf(cell, code).toUpperCase());
  }
}
