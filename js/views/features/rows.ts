import { computed, signal } from "@preact/signals-core";
import { clamp } from "../../numbers";
import { watch } from "../../scope";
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
import { type Child, div, h, setAttribute, show, span, when } from "../../ui/dom";
import * as format from "../../ui/format";
import type { RowPage, Settings } from "../../wire";
import type { Context } from "../context";
import { isUndecided, question } from "../questions";
import { arePixels, holderTitle } from "../words";
import { type Corrector, correcting } from "./corrections";
import { correctingSwitch, isCorrecting } from "./corrections-bar";
import { detailsLine, listed, marksKey, passages } from "./details";
import { dataColumns, gallery } from "./gallery";

type Order = [by: string | number, descending: boolean];

const LONG_TEXT = 60;
/** Heights in pixels, as in rows.css: a row, and what stands above and below the rows. */
const [ROW, AROUND_ROWS] = [27, 92];
/** What the other lists, the note on suspects and the bar of corrections take from the rows. */
const [FILTERS, NOTE, BAR] = [34, 36, 78];
/** The same in details.css. */
const [SENTENCE, KINDS] = [45, 24];
const NUMBER = /^(-?[\d.,]+(e[-+]\d+)?)?$/;

/** What the rows can be sorted by. A column of the data goes by its place. */
function orders(store: Context) {
  const { slider, weights, columns } = store.scene.value;
  const hasScores = slider && !arePixels(store);
  const usual = arePixels(store) ? "Most pixels" : "Wrong first";
  return [
    ["wrong", hasScores ? "Most confidently wrong" : usual],
    hasScores && ["nearest", "Nearest the threshold"],
    hasScores && ["score", "Score"],
    ["index", holderTitle(store)],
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

/** The lists that there are beside that of all rows. */
function filtersFor(store: Context) {
  const { compare_to, pinned_threshold, corrections } = store.settings;
  const isComparing = compare_to.value !== null;
  const hasChanges = isComparing && !store.scene.value.unit.holder;
  const filters = [
    store.scene.value.hasSuspects && ["suspects", "Suspects"],
    (isCorrecting(store) || corrections.value) && ["reviewed", "Reviewed"],
    hasChanges && ["fixed", "Fixed"],
    hasChanges && ["broke", "Broke"],
    !isComparing && pinned_threshold.value !== null && ["flipped", "Flipped since the pin"],
  ];
  return filters.filter((each) => each && store.hasPython) as [Settings["row_filter"], string][];
}

export function rowsTab(store: Context): Child {
  const { selected_cell, selected_class, focus_labels, pinned_threshold, row_filter } =
    store.settings;
  const [order, page] = [computed(() => orderOf(store)), signal(0)];
  const filters = computed(() => filtersFor(store));
  const chosen = computed(
    () => filters.value.find(([name]) => name === row_filter.value)?.[0] ?? null,
  );
  const isSuspects = computed(() => chosen.value === "suspects");
  const subject = computed(() => ({
    ...store.atThreshold(),
    focus_labels: focus_labels.value,
    selected_class: selected_class.value,
    selected_cell: selected_cell.value,
    pinned_threshold: pinned_threshold.value,
    sort_rows_by: order.value[0],
    sort_rows_descending: order.value[1],
    row_filter: chosen.value,
    correct_labels: isCorrecting(store),
  }));
  const size = computed(() => {
    const parts = [
      filters.value.length && FILTERS,
      isSuspects.value && NOTE,
      isCorrecting(store) && BAR,
      store.hasBackground.value && KINDS,
    ];
    const taken = parts.reduce((sum: number, each) => sum + Number(each), AROUND_ROWS);
    const each = store.scene.value.unit.holder === "sentence" ? SENTENCE : ROW;
    return clamp(Math.floor((store.room.panelHeight.value - taken) / each), 5, 100);
  });
  // A correction makes a new scene of the same list, which stays on its page.
  const listing = computed(() => {
    const { about, batch, basis } = store.scene.value;
    return JSON.stringify([subject.value, size.value, about, batch, basis]);
  });
  watch(() => {
    void listing.value;
    page.value = isSuspects.peek() ? -1 : 0;
  });
  const rows = remote(store.link, () => ({
    ask: "rows",
    settings: subject.value,
    with: { page: page.value, size: size.value, stamp: store.settings.corrections.value?.stamp },
  }));
  const { latest, list, bar } = correcting(store, rows, page);

  const sorter = () =>
    store.hasPython &&
    !isSuspects.value &&
    select("Sort rows by", orders(store), order.value[0], (by) => sortBy(store, by, false));
  const summary = () => {
    const answer = latest.value;
    const names = [store.selected.value ?? []].flat().map(store.name).join(" → ");
    return [
      names && span("cmw-clip", strong(names)),
      answer &&
        span(
          "cmw-note",
          `${store.hasPython ? "" : `${answer.index.length} of `}${listed(store, answer.total)}`,
        ),
    ];
  };
  const pages = () => {
    const answer = latest.value;
    if (!answer) return null;
    const [shown, all] = [answer.data.length, store.scene.value.columns.length];
    return [
      marksKey(store, answer),
      all > shown &&
        h(
          "span",
          { class: "cmw-note cmw-clip", title: "All are in selected_rows." },
          `${shown} of ${format.count(all)} columns`,
        ),
      store.hasPython && pager(answer.start, answer.size, answer.total, page),
    ];
  };
  const filterNames = computed(() => filters.value.join());
  const filter = () =>
    filterNames.value &&
    segments(
      "Rows",
      [[null, "All"], ...filters.peek()],
      () => chosen.value,
      (name) => store.set({ row_filter: name }),
    );
  const content = list(
    (answer, corrector) =>
      answer.index.length > 0 && [
        detailsLine(store, answer),
        answer.details?.passages
          ? passages(store, answer)
          : (answer.images ? gallery : table)(store, answer, corrector),
      ],
  );
  const suspects = () => div("cmw-note cmw-suspects", () => latest.value?.suspects?.note ?? "");
  const isAsking = computed(() => isSuspects.value && isUndecided(store, "weight_kind"));
  return [
    div("cmw-controls", div("cmw-subject", show(summary)), show(sorter)),
    show(filter),
    when(() => isSuspects.value, suspects),
    show(() => (isAsking.value ? question(store, "weight_kind") : answered(rows, content))),
    bar,
    div("cmw-controls cmw-pages", correctingSwitch(store), show(pages)),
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

function table(store: Context, rows: RowPage, corrector: Corrector | null): Child {
  const { actual, predicted, before, answers, scores, weights, suspects, review } = rows;
  // The rows of one cell all have the same classes, which the line above them names.
  const cell = store.settings.selected_cell.peek();
  const varies = (codes: number[], side: number) => codes.some((code) => code !== cell?.[side]);
  const own: [string, string, ((row: number) => Child) | null | undefined | false][] = [
    ["index", holderTitle(store), (row) => rows.index[row]],
    [
      "actual",
      "Actual",
      corrector?.given ?? (varies(actual, 0) && ((row) => named(store.name(actual[row])))),
    ],
    ["suggested", "Suggested", corrector?.suggested],
    ["other", "Other", store.size.value > 2 && corrector?.other],
    ["chance", "Chance", suspects && ((row) => format.briefPercent(Number(suspects.chances[row])))],
    ["before", "Before", before && ((row) => verdict(store, actual[row], before[row]))],
    [
      "predicted",
      "Predicted",
      (review
        ? predicted.some((code, row) => code !== review.suggested[row])
        : varies(predicted, 1)) &&
        ((row) => verdict(store, (review?.given ?? actual)[row], predicted[row])),
    ],
    ["answer", "Answer", answers && ((row) => text(answers[row]))],
    ["score", "Score", scores && ((row) => scores[row])],
    ...(rows.details?.columns ?? []).map((values, place): (typeof own)[number] => [
      "detail",
      rows.details?.titles[place] ?? "",
      (row) => values[row],
    ]),
    ["weight", "Weight", weights && ((row) => weights[row])],
  ];
  const names = store.scene.value.columns;
  const columns = [
    ...own,
    ...dataColumns(store, rows).map(
      ([place, values]) => [place, names[place], (row: number) => text(values[row])] as const,
    ),
  ].filter(([, , cell]) => cell);
  const header = ([by, title]: (typeof columns)[number]) => {
    const [current, descending] = orderOf(store);
    const sort = () => sortBy(store, by, by === current && !descending);
    return store.hasPython && !suspects && orders(store).some(([own]) => own === by)
      ? sortHeader(named(title), by, by === current ? (descending ? -1 : 1) : 0, sort)
      : h("th", {}, named(title));
  };
  const isNumbers = columns.map(([by]) =>
    typeof by === "number"
      ? rows.data[by].every((value) => NUMBER.test(value))
      : /score|weight|chance/.test(by),
  );
  const head = columns.map(header);
  for (const [place, each] of head.entries()) setAttribute(each, "data-numbers", isNumbers[place]);
  const line = (_: string, row: number) =>
    h(
      "tr",
      corrector?.attributes(row),
      columns.map(([, , cell], place) =>
        h("td", { "data-numbers": isNumbers[place] }, cell ? cell(row) : null),
      ),
    );
  return scrolling(
    "Rows",
    h(
      "table",
      { class: corrector ? "cmw-rows cmw-to-correct" : "cmw-rows" },
      h("thead", {}, h("tr", {}, head)),
      h("tbody", {}, rows.index.map(line)),
    ),
  );
}
