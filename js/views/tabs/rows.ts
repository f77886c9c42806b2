import { computed, type Signal, signal } from "@preact/signals-core";
import { put, watch } from "../../scope";
import { remote } from "../../state/remote";
import { answered, named, pager, scrolling, segments, select, sortHeader } from "../../ui/controls";
import { type Child, div, h, show, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { RowPage } from "../../wire";
import type { Context } from "../context";

/** Which changed rows the tab lists, if it lists only those. */
export type Change = Signal<"flipped" | "fixed" | "broke" | null>;

type Order = [by: string | number, descending: boolean];

const LONG_TEXT = 90;
const WRONG_FIRST: Order = ["wrong", false];

/** What the rows can be sorted by. A column of the data goes by its place. */
function orders(store: Context) {
  const { slider, weights, columns } = store.scene.value;
  return [
    ["wrong", slider ? "Most confidently wrong" : "Wrong first"],
    slider && ["nearest", "Nearest the threshold"],
    slider && ["score", "Score"],
    ["index", "Index"],
    ["actual", "Actual"],
    ["predicted", "Predicted"],
    weights && ["weight", "Weight"],
    ...columns.entries(),
  ].filter(Boolean) as [Order[0], string][];
}

export function rowsTab(store: Context, change: Change): Child {
  const { selected_cell, selected_class, focus_labels, pinned_threshold, compare_to } =
    store.settings;
  const [order, page] = [signal(WRONG_FIRST), signal(0)];
  const changes = computed((): [Change["value"], string][] => {
    if (!store.hasPython) return [];
    if (compare_to.value !== null)
      return [
        ["fixed", "Fixed"],
        ["broke", "Broke"],
      ];
    return pinned_threshold.value === null ? [] : [["flipped", "Flipped since the pin"]];
  });
  const chosenChange = computed(
    () => changes.value.find(([name]) => name === change.value)?.[0] ?? null,
  );
  const subject = computed(() => ({
    ...store.atThreshold(),
    focus_labels: focus_labels.value,
    selected_class: selected_class.value,
    selected_cell: selected_cell.value,
    pinned_threshold: pinned_threshold.value,
  }));
  watch(() => {
    void [subject.value, order.value, chosenChange.value, store.scene.value];
    page.value = 0;
  });
  watch(() => {
    if (!orders(store).some(([by]) => by === order.peek()[0])) order.value = WRONG_FIRST;
  });
  const rows = remote(store.link, () => ({
    ask: "rows",
    settings: subject.value,
    with: {
      by: order.value[0],
      descending: order.value[1],
      page: page.value,
      change: chosenChange.value,
    },
  }));

  const sorter = () =>
    store.hasPython &&
    select("Sort rows by", orders(store), order.value[0], (by) => put(order, [by, false]));
  const summary = () => {
    const answer = rows.answer.value;
    if (!answer) return null;
    const where = selected_cell.value
      ? " in the selected cell"
      : selected_class.value === null
        ? ". Click a cell or a class to narrow them"
        : " of the selected class";
    return [
      span(
        "cmw-note cmw-grow",
        `${store.hasPython ? "" : `${answer.index.length} of `}${format.plural(answer.total, "row")}${where}.`,
      ),
      store.hasPython && pager(answer.start, answer.size, answer.total, page),
    ];
  };
  const filter = () =>
    changes.value.length > 0 &&
    segments(
      "Rows",
      [[null, "All"], ...changes.value],
      () => chosenChange.value,
      (value) => put(change, value),
    );
  const content = () => {
    const answer = rows.answer.value;
    return answer?.index.length
      ? answer.images
        ? gallery(store, answer)
        : table(store, answer, order)
      : null;
  };
  return [
    div("cmw-line", show(sorter), show(filter), show(summary)),
    answered(rows, show(content)),
  ];
}

/** Long text shows its first lines, and opens on a click. */
function text(value: string): Child {
  if (value.length < LONG_TEXT) return named(value);
  return h("details", { class: "cmw-long" }, h("summary", {}, named(value)));
}

const verdict = (store: Context, rows: RowPage, row: number): Child => {
  const isWrong = rows.predicted[row] !== rows.actual[row];
  return h(
    "span",
    { "data-tone": isWrong && "worse" },
    isWrong && "✕ ",
    named(store.name(rows.predicted[row])),
  );
};

function table(store: Context, rows: RowPage, order: Signal<Order>): Child {
  const own: [string, string, ((row: number) => Child) | null][] = [
    ["index", "Index", (row) => rows.index[row]],
    ["actual", "Actual", (row) => named(store.name(rows.actual[row]))],
    ["predicted", "Predicted", (row) => verdict(store, rows, row)],
    ["score", "Score", rows.scores && ((row) => rows.scores?.[row])],
    ["weight", "Weight", rows.weights && ((row) => rows.weights?.[row])],
  ];
  const names = store.scene.value.columns;
  const columns = [
    ...own,
    ...rows.data.map(
      (values, place) => [place, names[place], (row: number) => text(values[row])] as const,
    ),
  ].filter(([, , cell]) => cell);
  const header = ([by, title]: (typeof columns)[number]) => {
    const [current, descending] = order.peek() as Order;
    const sort = () => put(order, [by, by === current && !descending]);
    return store.hasPython
      ? sortHeader(named(title), by, by === current ? (descending ? -1 : 1) : 0, sort)
      : h("th", {}, named(title));
  };
  return [
    scrolling(
      "Rows",
      h(
        "table",
        { class: "cmw-rows" },
        h("thead", {}, h("tr", {}, columns.map(header))),
        h(
          "tbody",
          {},
          rows.index.map((_, row) =>
            h(
              "tr",
              {},
              columns.map(([, , cell]) => h("td", {}, cell?.(row))),
            ),
          ),
        ),
      ),
    ),
    names.length > rows.data.length &&
      div(
        "cmw-note",
        `The first ${rows.data.length} of ${format.count(names.length)} columns. All are in selected_rows.`,
      ),
  ];
}

function gallery(store: Context, rows: RowPage): Child {
  const card = ({ url, error }: { url?: string; error?: string }, row: number) =>
    h(
      "figure",
      {
        title: rows.data
          .slice(0, 12)
          .map(
            (values, place) =>
              `${store.scene.value.columns[place]}: ${values[row].slice(0, LONG_TEXT)}`,
          )
          .join("\n"),
      },
      url
        ? h("img", { src: url, alt: `Row ${rows.index[row]}` })
        : div("cmw-broken cmw-note", `No image: ${error}`),
      h(
        "figcaption",
        {},
        div(
          "cmw-clip",
          named(store.name(rows.actual[row])),
          rows.actual[row] === rows.predicted[row]
            ? " ✓"
            : h("span", { "data-tone": "worse" }, " → ", named(store.name(rows.predicted[row]))),
        ),
        div(
          "cmw-note cmw-clip",
          `#${rows.index[row]}`,
          rows.scores?.[row] && ` · ${rows.scores[row]}`,
        ),
      ),
    );
  return div("cmw-gallery", rows.images?.map(card));
}
