import { computed, type ReadonlySignal, signal, untracked } from "@preact/signals-core";
import { put } from "../../scope";
import { unpack } from "../../state/packing";
import { matching, sortedBy } from "../../state/ranking";
import { link, named, sortHeader } from "../../ui/controls";
import { type Child, h, span } from "../../ui/dom";
import { longTable } from "../../ui/long-list";
import { withArrowKeys } from "../../ui/roving";
import type { Metric } from "../../wire";
import type { Context } from "../context";
import { explaining } from "../explain";
import { metricWidth } from "../grid/measure";
import { hasAside, withAside } from "../values";
import { reveal } from "./shortcut";

/** The least room for a class's name beside its metrics. */
export const NAME_WIDTH = 104;

export const valueCell = (store: Context, metric: Metric, code: number | null) =>
  h(
    "td",
    { "data-metric": metric.name, tabindex: -1, ...explaining(store, metric, code) },
    withAside(store, metric, code),
  );

/** A row for each class that the search finds, sortable by any column. A click selects one. */
export function classTable(
  store: Context,
  metrics: () => Metric[],
  search: ReadonlySignal<string>,
  { title = "Class", note }: { title?: string; note?: (code: number) => Child } = {},
): Child {
  const sort = signal<[name: string, sign: number]>(["", 1]);
  const shown = computed(metrics);
  // Sorted when asked, and not again under the pointer as the threshold moves.
  const codes = computed(() => {
    const [[name, sign], ranks] = [sort.value, unpack(store.scene.value.nameRanks)];
    const all = new Set([...(store.settings.focus_labels.value ?? []), ...store.order.value]);
    const found = matching(store, [...all], search.value);
    const frame = untracked(() => store.frame.value);
    return name
      ? sortedBy(found, (code) => sign * (name === "name" ? ranks[code] : frame.value(name, code)))
      : found;
  });
  const header = (title: string, name: string, width: string, more = {}) => {
    const sign = sort.value[0] === name ? sort.value[1] : 0;
    const element = sortHeader(title, name, sign, () => put(sort, [name, -sign || 1]), more);
    element.style.width = width;
    return element;
  };
  const head = () => {
    const widths = shown.value.map((metric) => metricWidth(store, metric));
    const spare = store.room.pane.value - widths.reduce((total, width) => total + width, 16);
    return [
      header(title, "name", `${Math.max(NAME_WIDTH - 16, spare)}px`),
      shown.value.map((metric, place) =>
        header(metric.title, metric.name, `${widths[place]}px`, explaining(store, metric, null)),
      ),
    ];
  };
  const nameOf = (code: number) =>
    note ? [span("cmw-clip", named(store.name(code))), note(code)] : named(store.name(code));
  const row = (code: number) =>
    h(
      "tr",
      { "data-selected": () => store.settings.selected_class.value === code },
      h(
        "th",
        { scope: "row" },
        link(nameOf(code), () => reveal(store, code), {
          class: `cmw-entry ${note ? "cmw-noted" : "cmw-clip"}`,
          title: store.name(code),
          "data-key": `class-${code}`,
        }),
      ),
      shown.value.map((metric) => valueCell(store, metric, code)),
    );
  return withArrowKeys(
    longTable("Metrics by class", head, {
      count: () => codes.value.length,
      pitch: () => (hasAside(store) ? 34 : 26),
      item: (place) => row(codes.value[place]),
      rewind: () => [search.value, sort.value],
    }),
  );
}
