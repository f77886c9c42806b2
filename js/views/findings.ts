import { computed } from "@preact/signals-core";
import { isSame } from "../state/page";
import { type Confusion, confusions } from "../state/ranking";
import { leastBy } from "../state/stops";
import type { Store } from "../state/store";
import { button, named } from "../ui/controls";
import { type Child, clamp, div, h, range, redraw, span } from "../ui/dom";
import * as format from "../ui/format";
import type { Cell } from "../wire";
import type { Context } from "./context";
import { hasFinder } from "./grid/finder";

export interface Finding {
  target: Cell | number;
  names: string[];
  joint?: string;
  figure: string;
}

export const asFinding = (store: Store, { cell, count }: Confusion): Finding => ({
  target: cell,
  names: cell.map(store.name),
  figure: format.count(count),
});

/** Selects a class or a cell, even one that the focus hides. */
export function reveal(store: Store, target: Cell | number) {
  const focus = store.settings.focus_labels.value;
  if (focus && [target].flat().some((code) => !focus.includes(code)))
    store.set({ focus_labels: null });
  store.select(target);
}

/** A button that keeps its place while its finding follows the threshold. */
export function findingButton(
  store: Store,
  find: () => Finding | undefined,
  style = "cmw-button cmw-chip",
) {
  const finding = computed(find);
  const name = (place: number) =>
    span(
      "cmw-clip",
      named(() => finding.value?.names[place] ?? ""),
    );
  return button(
    [
      name(0),
      span("", () => (finding.value?.names[1] === undefined ? "" : (finding.value.joint ?? "→"))),
      name(1),
      h("b", {}, () => finding.value?.figure ?? "none"),
    ],
    () => finding.value && reveal(store, finding.value.target),
    {
      class: style,
      disabled: () => !finding.value,
      "data-selected": () =>
        isSame(
          finding.value?.target,
          store.settings.selected_cell.value ?? store.settings.selected_class.value,
        ),
      title: () => finding.value?.names.join(` ${finding.value.joint ?? "→"} `),
    },
  );
}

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
  const code = codes[leastBy(codes, (each) => sign * recall(each))];
  return {
    target: code,
    names: [store.name(code)],
    figure: `${format.count(frame.value("fn", code))} missed`,
  };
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
