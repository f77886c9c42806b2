import { computed, signal, untracked } from "@preact/signals-core";
import { put, watch } from "../../scope";
import { unpack } from "../../state/packing";
import { matching, sortedBy } from "../../state/ranking";
import { button, named, pager, scrolling, searchField, sortHeader } from "../../ui/controls";
import { type Child, div, h, redraw, show } from "../../ui/dom";
import type { Metric } from "../../wire";
import type { Context } from "../context";
import { explaining } from "../explain";
import { reveal } from "../finding";
import { withAside } from "../values";

const PAGE = 12;

export const valueCell = (store: Context, metric: Metric, code: number | null) =>
  h(
    "td",
    { "data-metric": metric.name, tabindex: -1, ...explaining(store, metric, code) },
    withAside(store, metric, code),
  );

/** A row for each class, sortable by any column. A click on a name selects the class. */
export function classTable(
  store: Context,
  metrics: () => Metric[],
  note?: (code: number) => Child,
): Child {
  const [search, page] = [signal(""), signal(0)];
  const sort = signal<[name: string, sign: number]>(["", 1]);
  const hasPages = () => store.size.value > PAGE;
  // Sorted when asked, and not again under the pointer as the threshold moves.
  const codes = computed(() => {
    const [[name, sign], ranks] = [sort.value, unpack(store.scene.value.nameRanks)];
    const found = matching(
      store,
      [...new Set([...(store.settings.focus_labels.value ?? []), ...store.order.value])],
      hasPages() ? search.value : "",
    );
    const frame = untracked(() => store.frame.value);
    return name
      ? sortedBy(found, (code) => sign * (name === "name" ? ranks[code] : frame.value(name, code)))
      : found;
  });
  watch(() => {
    void [search.value, sort.value, store.size.value];
    page.value = 0;
  });
  const header = (title: string, name: string, more = {}) => {
    const sign = sort.value[0] === name ? sort.value[1] : 0;
    return sortHeader(title, name, sign, () => put(sort, [name, -sign || 1]), more);
  };
  const row = (code: number) =>
    h(
      "tr",
      { "data-selected": () => store.settings.selected_class.value === code },
      h(
        "th",
        { scope: "row" },
        button(named(store.name(code)), () => reveal(store, code), {
          class: "cmw-link cmw-clip",
          title: store.name(code),
        }),
        note?.(code),
      ),
      metrics().map((metric) => valueCell(store, metric, code)),
    );
  const table = redraw(h("table"), () => [
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        header(store.scene.value.multilabel ? "Label" : "Class", "name"),
        metrics().map((metric) =>
          header(metric.title, metric.name, explaining(store, metric, null)),
        ),
      ),
    ),
    h("tbody", {}, codes.value.slice(page.value * PAGE, (page.value + 1) * PAGE).map(row)),
  ]);
  return [
    show(
      () =>
        hasPages() &&
        div(
          "cmw-line",
          searchField(search),
          show(() => pager(page.value * PAGE, PAGE, codes.value.length, page)),
        ),
    ),
    scrolling("Metrics by class", table),
  ];
}
