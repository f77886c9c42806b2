import { computed } from "@preact/signals-core";
import { clamp, leastBy, range } from "../numbers";
import { confusions } from "../state/ranking";
import type { Store } from "../state/store";
import { type Child, div, h, redraw } from "../ui/dom";
import * as format from "../ui/format";
import type { Cell } from "../wire";
import type { Context } from "./context";
import { asFinding, type Finding, findingButton, missed } from "./finding";
import { hasFinder } from "./grid/finder";

/** The pair whose rarer direction is the most common. */
function mutual(store: Store): Finding | undefined {
  const { now } = store.sheet.value;
  const { rows, columns, lines } = now.cells;
  let best: Finding | undefined;
  let most = 0;
  now.counts.forEach((count, place) => {
    const cell: Cell = [lines.actual[rows[place]], lines.predicted[columns[place]]];
    if (count <= most || cell[0] === cell[1] || Math.max(...cell) >= lines.classCount) return;
    const back = now.counts[now.cells.find(columns[place], rows[place])] ?? 0;
    if (back <= most || back > count) return;
    most = back;
    best = {
      target: cell,
      names: cell.map(store.name),
      joint: "⇄",
      figure: format.count(count + back),
    };
  });
  return best;
}

function byRecall(store: Store, sign: number): Finding | undefined {
  const frame = store.frame.value;
  const codes = store.order.value;
  const recall = (code: number) => frame.value("tp", code) / frame.value("support", code);
  return missed(store, codes[leastBy(codes, (each) => sign * recall(each))]);
}

export function findings(store: Context): HTMLElement {
  const largest = computed(() => confusions(store, 3));
  const isNarrow = computed(() => store.width.value < 620);
  const chipWidth = computed(() => {
    const { names } = store.scene.value;
    const letters = names.reduce((total, name) => total + name.length, 0) / names.length;
    return Math.round(clamp(14 * letters + 60, 132, 290));
  });
  const group = (caption: string, ...chips: Child[]) =>
    h(
      "div",
      {
        role: "group",
        "aria-label": caption,
        style: () =>
          `flex-grow:${chips.length};--chips:${chips.length};--chip:${chipWidth.value}px`,
      },
      div("cmw-note", caption),
      div("cmw-chips", chips),
    );
  return redraw(div("cmw-findings"), () => {
    const size = store.size.value;
    const listed = hasFinder(store) ? 0 : size === 2 || isNarrow.value ? 1 : 3;
    const ranked = range(listed).map((rank) =>
      findingButton(store, () => largest.value[rank] && asFinding(store, largest.value[rank])),
    );
    return (
      size > 1 && [
        listed > 0 && group("Most confused", ...ranked),
        size > 2 &&
          group(
            "In both directions",
            findingButton(store, () => mutual(store)),
          ),
        group(
          "Weakest recall",
          findingButton(store, () => byRecall(store, 1)),
        ),
        group(
          "Strongest recall",
          findingButton(store, () => byRecall(store, -1)),
        ),
      ]
    );
  });
}
