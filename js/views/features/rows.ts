import { computed, signal } from "@preact/signals-core";
import { clamp } from "../../numbers";
import { put, watch } from "../../scope";
import { remote } from "../../state/remote";
import {
  answered,
  named,
  pager,
  scrolling,
  segments,
  select,
  sortHeader,
  strong,
} from "../../ui/controls";
import { type Child, div, h, setAttribute, show, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { RowPage } from "../../wire";
import type { Change, Context } from "../context";
import { gallery } from "./gallery";

type Order = [by: string | number, descending: boolean];

const LONG_TEXT = 60;
/** Heights in pixels, as in rows.css: a row, and what stands above and below the rows. */
const [ROW, AROUND_ROWS] = [27, 92];
const NUMBER = /^(-?[\d.,]+(e[-+]\d+)?)?$/;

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

/** An order by something that the rows no longer have gives way to the usual one. */
function orderOf(store: Context): Order {
  const { sort_rows_by, sort_rows_descending } = store.settings;
  const isOffered = orders(store).some(([by]) => by === sort_rows_by.value);
  return isOffered ? [sort_rows_by.value, sort_rows_descending.value] : ["wrong", false];
}

const sortBy = (store: Context, by: Order[0], descending: boolean) =>
  store.set({ sort_rows_by: by, sort_rows_descending: descending });

export function rowsTab(store: Context): Child {
  const { change } = store;
  const { selected_cell, selected_class, focus_labels, pinned_threshold, compare_to } =
    store.settings;
  const [order, page] = [computed(() => orderOf(store)), signal(0)];
  const changes = computed((): [Change, string][] => {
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
  const size = computed(() => {
    const room = store.room.panelHeight.value - AROUND_ROWS - (changes.value.length ? 34 : 0);
    return clamp(Math.floor(room / ROW), 5, 100);
  });
  watch(() => {
    void [subject.value, order.value, chosenChange.value, store.scene.value, size.value];
    page.value = 0;
  });
  const rows = remote(store.link, () => ({
    ask: "rows",
    settings: {
      ...subject.value,
      sort_rows_by: order.value[0],
      sort_rows_descending: order.value[1],
    },
    with: {
      page: page.value,
      size: size.value,
      change: chosenChange.value,
    },
  }));

  const sorter = () =>
    store.hasPython &&
    select("Sort rows by", orders(store), order.value[0], (by) => sortBy(store, by, false));
  const summary = () => {
    const answer = rows.answer.value;
    const names = [store.selected.value ?? []].flat().map(store.name).join(" → ");
    return [
      names && span("cmw-clip", strong(names)),
      answer &&
        span(
          "cmw-note",
          `${store.hasPython ? "" : `${answer.index.length} of `}${format.plural(answer.total, "row")}`,
        ),
    ];
  };
  const pages = () => {
    const answer = rows.answer.value;
    if (!answer) return null;
    const [shown, all] = [answer.data.length, store.scene.value.columns.length];
    return [
      all > shown &&
        h(
          "span",
          { class: "cmw-note cmw-clip", title: "All are in selected_rows." },
          `${shown} of ${format.count(all)} columns`,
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
        : table(store, answer)
      : null;
  };
  return [
    div("cmw-controls", div("cmw-subject", show(summary)), show(sorter)),
    show(filter),
    answered(rows, show(content)),
    div("cmw-controls cmw-pages", show(pages)),
  ];
}

/** Long text shows its first lines, and opens on a click. */
function text(value: string): Child {
  if (value.length < LONG_TEXT) return named(value);
  return h("details", { class: "cmw-long" }, h("summary", {}, named(value)));
}

function verdict(store: Context, actual: number, predicted: number): Child {
  const isWrong = predicted !== actual;
  return h(
    "span",
    { "data-tone": isWrong && "worse" },
    isWrong && "✕ ",
    named(store.name(predicted)),
  );
}

function table(store: Context, rows: RowPage): Child {
  const { actual, predicted, before, answers, scores, weights } = rows;
  // The rows of one cell all have the same classes, which the line above them names.
  const cell = store.settings.selected_cell.peek();
  const varies = (codes: number[], side: number) => codes.some((code) => code !== cell?.[side]);
  const own: [string, string, ((row: number) => Child) | null | undefined | false][] = [
    ["index", "Index", (row) => rows.index[row]],
    ["actual", "Actual", varies(actual, 0) && ((row) => named(store.name(actual[row])))],
    ["before", "Before", before && ((row) => verdict(store, actual[row], before[row]))],
    [
      "predicted",
      "Predicted",
      varies(predicted, 1) && ((row) => verdict(store, actual[row], predicted[row])),
    ],
    ["answer", "Answer", answers && ((row) => text(answers[row]))],
    ["score", "Score", scores && ((row) => scores[row])],
    ["weight", "Weight", weights && ((row) => weights[row])],
  ];
  const names = store.scene.value.columns;
  const columns = [
    ...own,
    ...rows.data.map(
      (values, place) => [place, names[place], (row: number) => text(values[row])] as const,
    ),
  ].filter(([, , cell]) => cell);
  const header = ([by, title]: (typeof columns)[number]) => {
    const [current, descending] = orderOf(store);
    const sort = () => sortBy(store, by, by === current && !descending);
    return store.hasPython && by !== "before" && by !== "answer"
      ? sortHeader(named(title), by, by === current ? (descending ? -1 : 1) : 0, sort)
      : h("th", {}, named(title));
  };
  const isNumbers = columns.map(([by]) =>
    typeof by === "number"
      ? rows.data[by].every((value) => NUMBER.test(value))
      : /score|weight/.test(by),
  );
  const head = columns.map(header);
  for (const [place, each] of head.entries()) setAttribute(each, "data-numbers", isNumbers[place]);
  const line = (_: string, row: number) =>
    h(
      "tr",
      {},
      columns.map(([, , cell], place) =>
        h("td", { "data-numbers": isNumbers[place] }, cell ? cell(row) : null),
      ),
    );
  return scrolling(
    "Rows",
    h(
      "table",
      { class: "cmw-rows" },
      h("thead", {}, h("tr", {}, head)),
      h("tbody", {}, rows.index.map(line)),
    ),
  );
}
