import { computed } from "@preact/signals-core";
import { leastBy, range } from "../../numbers";
import { type Confusion, confusions } from "../../state/ranking";
import { isSame } from "../../state/same";
import type { Store } from "../../state/store";
import { type Child, div, h, redraw, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Cell } from "../../wire";
import type { Context } from "../context";
import { FEW_CLASSES } from "../grid/measure";
import { valueText } from "../values";
import { tiles } from "./all-metrics";
import { type Shortcut, shortcutButton, toConfusion } from "./shortcut";

const LISTED = 3;
// Two classes have no ranking to speak of, so they get what the headline has no room for.
const OF_TWO = ["balanced_accuracy", "mcc", "kappa", "macro_f1", "weighted_f1", "n"];

/** The pair whose rarer direction is the most common, unless both directions are listed. */
function mutual(store: Store, listed: Confusion[]): Shortcut | undefined {
  const { now } = store.sheet.value;
  const { rows, columns, lines } = now.cells;
  let best: { cell: Cell; count: number } | undefined;
  let most = 0;
  now.counts.forEach((count, place) => {
    if (count <= most) return;
    const cell: Cell = [lines.actual[rows[place]], lines.predicted[columns[place]]];
    if (cell[0] === cell[1] || Math.max(...cell) >= lines.classCount) return;
    const back = now.counts[now.cells.find(columns[place], rows[place])] ?? 0;
    if (back <= most || back > count) return;
    [most, best] = [back, { cell, count: count + back }];
  });
  if (!best || listed.some(({ cell }) => isSame(cell, best?.cell.toReversed()))) return;
  const { cell, count } = best;
  return { target: cell, names: cell.map(store.name), joint: "⇄", figure: format.count(count) };
}

/** Masks are judged by IoU. */
const leadsWithIou = (store: Store) => store.scene.value.unit.leading.includes("macro_jaccard");

/** The classes with the lowest and the highest recall or IoU, unless those are the same. */
function extremes(store: Store): Shortcut[] {
  const frame = store.frame.value;
  const codes = store.order.value;
  const name = leadsWithIou(store) ? "jaccard" : "recall";
  // From the counts where there are any, since rounded rates tie.
  const merit = (code: number) =>
    (name === "recall" && frame.value("tp", code) / frame.value("support", code)) ||
    frame.value(name, code);
  const ends = [1, -1].map((sign) => codes[leastBy(codes, (code) => sign * merit(code))]);
  if (!(merit(ends[0]) < merit(ends[1]))) return [];
  return ends.map((code) => ({
    target: code,
    names: [store.name(code)],
    figure: (name === "jaccard" ? "IoU " : "") + valueText(store, store.metric(name), code),
  }));
}

function ofSeveral(store: Context): Child {
  const largest = computed(() => confusions(store, LISTED));
  const ends = computed(() => extremes(store));
  const isIou = leadsWithIou(store);
  const remark = (name: string, caption: string, current: () => Shortcut | undefined) => {
    const shortcut = computed(current);
    return h(
      "div",
      { class: "cmw-remark", role: "group", "aria-label": name, title: name },
      span("cmw-note", () => (shortcut.value ? caption : "")),
      shortcutButton(store, name, () => shortcut.value),
    );
  };
  return [
    h(
      "div",
      { role: "group", "aria-label": "Most confused" },
      div("cmw-caption", () =>
        largest.value.length ? "Most confused" : "No class is taken for another",
      ),
      range(LISTED).map((rank) =>
        shortcutButton(
          store,
          `confused-${rank}`,
          () => toConfusion(store, largest.value, rank),
          true,
        ),
      ),
    ),
    div(
      "cmw-remarks",
      remark(`Weakest ${isIou ? "IoU" : "recall"}`, "Weakest", () => ends.value[0]),
      // Among many classes, several are about as good as the best.
      store.size.value <= FEW_CLASSES &&
        remark(`Strongest ${isIou ? "IoU" : "recall"}`, "Strongest", () => ends.value[1]),
    ),
    remark("In both directions", "Both ways", () => mutual(store, largest.value)),
  ];
}

/** What stands out. A finding that says nothing at this threshold leaves its place empty. */
export function findings(store: Context): HTMLElement {
  const hasSeveral = computed(() => store.size.value > 2 || store.hasBackground.value);
  return redraw(div("cmw-findings"), () =>
    hasSeveral.value
      ? ofSeveral(store)
      : [div("cmw-caption", "Overall"), tiles(store, OF_TWO.map(store.metric))],
  );
}
