import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { range } from "../../numbers";
import { put } from "../../scope";
import { sortedBy } from "../../state/ranking";
import { remote } from "../../state/remote";
import { isSame } from "../../state/same";
import { answered, link, named, select, sortHeader } from "../../ui/controls";
import { type Child, div, h, show, span, when } from "../../ui/dom";
import * as format from "../../ui/format";
import { longTable } from "../../ui/long-list";
import { linear } from "../../ui/scale";
import type { Num, SliceTable } from "../../wire";
import type { Context } from "../context";
import { onceDecided } from "../questions";

type Column = SliceTable["columns"][number];

/** Widths in pixels: a slice's name with its interval drawn, and then each metric. */
const [NAME_AND_PLOT, METRIC] = [250, 76];
const rate = (value: Num) => format.rate(Number(value));

/** Where a value lies among all that are drawn, in percent. */
function placing({ values, low, high, whole }: Column) {
  const all = [...values, ...low, ...high, ...whole].map(Number).filter(Number.isFinite);
  const { position } = linear(Math.min(...all), Math.max(...all));
  return (value: Num) => `${(position(Number(value)) * 100).toFixed(1)}%`;
}

function sliceTable(store: Context, table: ReadonlySignal<SliceTable>, isCurrent: () => boolean) {
  const { slice_by, selected_slice } = store.settings;
  const sort = signal<[key: string, sign: number]>(["", 1]);
  const others = () =>
    table.value.columns.slice(1, Math.floor((store.room.pane.value - NAME_AND_PLOT) / METRIC));
  const at = computed(() => placing(table.value.columns[0]));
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
    header("Rows", "size"),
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
    const marks = {
      low: first.low[place],
      high: first.high[place],
      value: first.values[place],
      whole: first.whole[0],
    };
    const style = Object.entries(marks).map(([name, each]) => `--${name}:${at.value(each)}`);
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
        !Number.isNaN(Number(first.values[place])) &&
          h("span", { class: "cmw-whisker", style: style.join(";") }),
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
      `All rows ${rate(whole[0])} (dashed). Mean ± SD of slices ${spread.map(rate).join(" ± ")}.`,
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
  const { slice_by, selected_class } = store.settings;
  const code = computed(() => selected_class.value ?? store.scene.value.positive);
  const chosen = signal("");
  const choices = computed(() =>
    store.scene.value.metrics.filter(
      ({ better, isAmount, perClass }) => better && !isAmount && (code.value !== null || !perClass),
    ),
  );
  const metrics = computed(() => {
    const usual =
      code.value === null ? ["accuracy", "macro_f1"] : ["recall", "precision", "accuracy"];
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
  const controls = () => [
    select<number | null>(
      "Slice by",
      [[null, "Choose a column"], ...store.scene.value.columns.entries()],
      slice_by.value,
      (column) => store.set({ slice_by: column }),
    ),
    slice_by.value !== null && [
      select(
        "Rank slices by",
        choices.value.map(({ name, title }) => [name, title]),
        metrics.value[0],
        (name) => put(chosen, name),
      ),
      code.value !== null && span("cmw-note cmw-clip", "of ", named(store.name(code.value))),
    ],
  ];
  // What was drawn last stays readable while it is being taken down.
  let last: SliceTable;
  const table = computed(() => {
    last = slices.answer.value ?? last;
    return last;
  });
  return [
    div("cmw-controls cmw-choices", show(controls)),
    when(
      () => slice_by.value === null,
      () => div("cmw-note", "Choose a column to see for which rows the model does worse."),
    ),
    answered(
      slices,
      when(
        () => slices.answer.value,
        () => sliceTable(store, table, () => slices.isCurrent.value),
      ),
    ),
  ];
}
