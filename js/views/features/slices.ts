import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { range } from "../../numbers";
import { put } from "../../scope";
import { sortedBy } from "../../state/ranking";
import { remote } from "../../state/remote";
import { isSame } from "../../state/same";
import { answered, button, link, named, select, sortHeader } from "../../ui/controls";
import { type Child, div, h, show, span, when } from "../../ui/dom";
import * as format from "../../ui/format";
import { longTable } from "../../ui/long-list";
import type { Num, SliceTable } from "../../wire";
import type { Context } from "../context";
import { onceDecided } from "../questions";
import { isPooled } from "../words";
import { canJudgeBy, judged } from "./multilabel";
import { searchResults, startSearch } from "./slice-search";
import { whiskers } from "./whiskers";

type Column = SliceTable["columns"][number];

/** Widths in pixels: a slice's name with its interval drawn, and then each metric. */
const [NAME_AND_PLOT, METRIC] = [250, 76];
/** Among the columns to slice by, for all of them. */
const SEARCH = -1;
const MOST_OFFERED = 24;
const rate = (value: Num) => format.rate(Number(value));

function sliceTable(store: Context, table: ReadonlySignal<SliceTable>, isCurrent: () => boolean) {
  const { slice_by, selected_slice } = store.settings;
  const sort = signal<[key: string, sign: number]>(["", 1]);
  const others = () =>
    table.value.columns.slice(1, Math.floor((store.room.pane.value - NAME_AND_PLOT) / METRIC));
  const plot = computed(() => whiskers(table.value.columns[0]));
  const rows = computed(() => {
    const { places, sizes, columns } = table.value;
    const keys: Record<string, Num[]> = {
      name: places,
      size: sizes,
      gap: columns[0].gaps,
      ...Object.fromEntries(columns.map(({ metric, values }) => [metric, values])),
    };
    const [key, sign] = sort.value;
    return sortedBy(range(places.length), (row) => sign * Number(keys[key]?.[row] ?? row));
  });
  const header = (title: string, own: string) => {
    const [key, sign] = sort.value;
    return sortHeader(title, own, own === key ? sign : 0, () =>
      put(sort, own !== key ? [own, 1] : sign > 0 ? [own, -1] : ["", 1]),
    );
  };
  const metricHeader = ({ metric }: Column) => header(store.metric(metric).title, metric);
  const head = () => [
    header("Slice", "name"),
    header(store.metric("n").title, "size"),
    metricHeader(table.value.columns[0]),
    header("Gap to all", "gap"),
    others().map(metricHeader),
  ];
  const row = (place: number) => {
    const { places, names, sizes, columns } = table.value;
    const [first] = columns;
    const slice: [number, number] = [slice_by.peek() as number, places[place]];
    const isOn = () => isSame(selected_slice.value, slice);
    const side = table.value.differs[place];
    const isLower = store.metric(first.metric).better === "lower";
    const value = ({ values, low, high }: Column) =>
      h(
        "td",
        {},
        rate(values[place]),
        span(
          "cmw-aside",
          !Number.isNaN(Number(low[place])) && `${rate(low[place])}–${rate(high[place])}`,
        ),
      );
    return h(
      "tr",
      { "data-selected": isOn },
      h(
        "th",
        { scope: "row" },
        link(
          names[place].trim() ? named(names[place]) : `“${names[place]}”`,
          () => isCurrent() && store.set({ selected_slice: isOn() ? null : slice }),
          {
            class: "cmw-entry cmw-two-lines",
            title: names[place],
            "aria-pressed": isOn,
            "data-key": `slice-${slice[1]}`,
          },
        ),
      ),
      h("td", {}, format.count(sizes[place])),
      value(first),
      h(
        "td",
        {
          class: "cmw-gap",
          "data-tone": side !== 0 && (side < 0 === isLower ? "better" : "worse"),
        },
        plot.value.whisker(place),
        span(
          "cmw-aside",
          format.change(Number(first.gaps[place]), format.rate),
          side !== 0 && " ●",
        ),
      ),
      others().map(value),
    );
  };
  const note = () => {
    const { count, places, columns, differs } = table.value;
    const { whole, spread } = columns[0];
    return [
      `All ${store.scene.value.unit.many} ${rate(whole[0])} (dashed). Mean ± SD of slices ${spread.map(rate).join(" ± ")}.`,
      count > places.length && `The worst ${places.length} of ${format.count(count)}.`,
      !sort.value[0] && "Worst first, allowing for size.",
      differs.some(Boolean)
        ? "● marks a gap that chance does not explain, allowing for the number of slices."
        : "Chance could explain every gap.",
      "Click a slice to filter by it.",
    ]
      .filter(Boolean)
      .join(" ");
  };
  const list = longTable("Slices", head, {
    count: () => rows.value.length,
    pitch: () => 40,
    item: (place) => row(rows.value[place]),
    rewind: () => [slice_by.value, sort.value],
  });
  list.classList.add("cmw-slices");
  return [list, div("cmw-note", note)];
}

export const slicesTab = (store: Context): Child =>
  onceDecided(store, "weight_kind", () => slicesPanel(store));

function slicesPanel(store: Context): Child {
  const { slice_by, slice_search, selected_class } = store.settings;
  const code = computed(() =>
    isPooled(store) ? null : (selected_class.value ?? store.scene.value.positive),
  );
  const chosen = signal(slice_search.peek()?.[0] ?? "");
  const choices = computed(() =>
    store.scene.value.metrics
      .filter(
        ({ better, isAmount, perClass }) =>
          better && !isAmount && (code.value !== null || !perClass),
      )
      .filter((each) => canJudgeBy(store, each)),
  );
  const metrics = computed(() => {
    const { leading, holder } = judged(store).scene.value.unit;
    const first = holder && !store.hasBackground.value ? ["jaccard"] : [];
    const usual =
      code.value === null ? leading.slice(0, 2) : [...first, "recall", "precision", leading[0]];
    return [
      ...new Set([
        ...choices.value.filter(({ name }) => name === chosen.value).map(({ name }) => name),
        ...usual,
      ]),
    ];
  });
  const slices = remote(store.link, () =>
    slice_by.value === null
      ? null
      : {
          ask: "slices",
          settings: store.atThreshold(),
          with: { column: slice_by.value, metrics: metrics.value, code: code.value },
        },
  );
  const search = () => startSearch(store, metrics.value[0], code.value);
  const isSearch = computed(() => slice_by.value === null && slice_search.value !== null);
  const isUnchosen = computed(() => slice_by.value === null && !isSearch.value);
  const sliceBy = (column: number | null) => {
    if (column === SEARCH && !slice_search.value) search();
    else
      store.set(
        column === null
          ? { slice_by: null, slice_search: null }
          : { slice_by: column === SEARCH ? null : column },
      );
  };
  const controls = () => {
    const { columns, canSearch } = store.scene.value;
    const [metric, of] = (isSearch.value && slice_search.value) || [metrics.value[0], code.value];
    const offered = new Set([...choices.value, store.metric(metric)].filter(Boolean));
    const options: [number | null, string][] = [
      [null, "Choose a column"],
      [SEARCH, "Search all columns"],
    ];
    return [
      select<number | null>(
        "Slice by",
        [...options.slice(0, canSearch ? 2 : 1), ...columns.entries()],
        isSearch.value ? SEARCH : slice_by.value,
        sliceBy,
      ),
      select(
        "Rank slices by",
        [...offered].map(({ name, title }) => [name, title]),
        metric,
        (name) => {
          chosen.value = name;
          if (isSearch.value) startSearch(store, name, code.value ?? of);
        },
      ),
      of !== null && span("cmw-note cmw-clip", "of ", named(store.name(of))),
    ];
  };
  const start = () => {
    const { columns, canSearch } = store.scene.value;
    const column = (name: string, place: number) =>
      button(span("cmw-clip", named(name)), () => sliceBy(place));
    return div(
      "cmw-scroll",
      canSearch && [
        div("cmw-note", "Find the rows on which the model does worse than chance explains."),
        div(
          "cmw-slice-start",
          button("Search all columns", search, { class: "cmw-button cmw-primary" }),
        ),
      ],
      div(
        "cmw-note",
        canSearch ? "Or see every slice of one column." : "See every slice of one column.",
      ),
      div("cmw-slice-start", columns.slice(0, MOST_OFFERED).map(column)),
    );
  };
  // What was drawn last stays readable while it is being taken down.
  let last: SliceTable;
  const table = computed(() => {
    last = slices.answer.value ?? last;
    return last;
  });
  return [
    div("cmw-controls cmw-choices", show(controls)),
    show(() => isUnchosen.value && start()),
    when(
      () => isSearch.value,
      () => searchResults(store),
    ),
    when(
      () => slice_by.value !== null,
      () =>
        answered(
          slices,
          when(
            () => slices.answer.value,
            () => sliceTable(store, table, () => slices.isCurrent.value),
          ),
        ),
    ),
  ];
}
