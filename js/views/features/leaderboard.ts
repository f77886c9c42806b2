// Every run side by side.

import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { put, watch } from "../../scope";
import { remote } from "../../state/remote";
import { answered, link, named, sortHeader } from "../../ui/controls";
import { type Child, div, h, setAttribute, show, span, when } from "../../ui/dom";
import * as format from "../../ui/format";
import { longTable } from "../../ui/long-list";
import type { Leaderboard } from "../../wire";
import type { Context } from "../context";
import { write } from "../values";
import { counted, isPooled } from "../words";
import { goalLines } from "./goal";
import { metricCalled, metricChoice, selection } from "./run-charts";

/** Widths in pixels. With more runs than `FEW`, each has one line. */
const [SHORTEST_NAME, METRIC, WITH_INTERVAL, FEW] = [76, 62, 68, 6];
const byName = new Intl.Collator("en", { numeric: true }).compare;

function table(store: Context, board: ReadonlySignal<Leaderboard>): Child {
  const { model_name } = store.settings;
  const order = signal<"best" | "worst" | "name" | null>(null);
  /** Runs that all share a threshold are one model on several sets of rows, and no rivals. */
  const isOneModel = () =>
    store.settings.same_threshold.value.length === store.scene.value.models.length;
  const sorting = computed(() => order.value ?? (isOneModel() ? null : "best"));
  const nameOf = (row: number) => store.scene.value.models[board.value.places[row]] ?? "";
  const isFew = () => board.value.places.length <= FEW;
  // Names come first, as long as two metrics still fit.
  const nameWidth = computed(() => {
    const widest = Math.max(...store.scene.value.models.map((name) => format.textWidth(name, 12)));
    return Math.min(
      Math.max(widest + 18, SHORTEST_NAME),
      store.room.pane.value - 2 * WITH_INTERVAL,
    );
  });
  const columns = () => {
    const { columns, metric } = board.value;
    const fitting = columns.slice(
      0,
      Math.max(
        1,
        Math.floor((store.room.pane.value - nameWidth.value) / (isFew() ? WITH_INTERVAL : METRIC)),
      ),
    );
    const ranked = columns.filter((each) => each.metric === metric);
    return fitting.includes(ranked[0]) ? fitting : [...fitting.slice(0, -1), ...ranked];
  };
  const rows = computed(() => {
    const best = board.value.order;
    if (!sorting.value) return [...best.keys()];
    if (sorting.value === "name")
      return best.toSorted((one, other) => byName(nameOf(one), nameOf(other)));
    return sorting.value === "best" ? best : best.toReversed();
  });
  const header = ({ metric: name }: Leaderboard["columns"][number]) => {
    const { title, better } = metricCalled(store, name);
    const isSorted = name === board.value.metric && sorting.value && sorting.value !== "name";
    const sign = (better === "lower" ? 1 : -1) * (sorting.value === "best" ? 1 : -1);
    return sortHeader(
      title
        .replace(/ROC | score/, "")
        .replace("Average precision", "AP")
        .replace(/^Micro (p|r)\w+/, (_, first) => `Micro ${first.toUpperCase()}`),
      name,
      isSorted ? sign : 0,
      () => {
        order.value = isSorted && sorting.value === "best" ? "worst" : "best";
        store.set({ runs_metric: name });
      },
    );
  };
  const row = (place: number) => {
    const { places, sizes, low, high, likeBest, code, metric: ranked } = board.value;
    const run = places[place];
    const cell = ({ metric: name, values }: Leaderboard["columns"][number]) => {
      const metric = metricCalled(store, name);
      // A run that shares the threshold follows a drag without waiting for Python.
      const now = () =>
        !store.metric(name) || isPooled(store) ? undefined : store.frameOfRun(run);
      const value = () =>
        now()?.value(name, metric.perClass ? (code ?? 0) : 0) ?? Number(values[place]);
      const bounds = [low[place], high[place]].map(Number);
      const interval =
        name === ranked && bounds[0] < bounds[1] ? bounds.map(format.rate).join("–") : "";
      return h(
        "td",
        { "data-metric": name, title: interval && `95% interval ${interval}` },
        name === ranked ? h("b", {}, () => write(metric)(value())) : () => write(metric)(value()),
        isFew() && span("cmw-aside", interval),
      );
    };
    const isOn = () => model_name.value === run;
    const mark =
      likeBest[place] &&
      !isOneModel() &&
      h("span", {
        class: "cmw-like-best",
        role: "img",
        "aria-label": "Cannot be told from the best",
      });
    return h(
      "tr",
      { "data-selected": isOn },
      h(
        "th",
        { scope: "row" },
        mark,
        link(
          [
            named(nameOf(place)),
            isFew() &&
              span(
                "cmw-aside",
                isPooled(store)
                  ? format.plural(Number(sizes[place]), "row")
                  : counted(store, Number(sizes[place])),
              ),
          ],
          () => store.set({ model_name: run }),
          {
            class: "cmw-entry cmw-clip",
            title: nameOf(place),
            disabled: !store.hasPython,
            "aria-pressed": isOn,
            "data-key": `run-${run}`,
          },
        ),
      ),
      columns().map(cell),
    );
  };
  const list = longTable(
    "Leaderboard",
    () => [
      sortHeader(isOneModel() ? "Run" : "Model", "name", Number(order.value === "name"), () =>
        put(order, order.value === "name" ? null : "name"),
      ),
      columns().map(header),
    ],
    {
      count: () => rows.value.length,
      pitch: () => (isFew() ? 40 : 25),
      item: (place) => row(rows.value[place]),
      rewind: () => [order.value, store.settings.runs_metric.value],
    },
  );
  list.classList.add("cmw-board");
  watch(() => setAttribute(list, "data-few", isFew()));
  const note = () => {
    const { likeBest, refusal, places, metric } = board.value;
    const [count, lacking] = [
      likeBest.filter(Boolean).length,
      store.scene.value.models.length - places.length,
    ];
    const title = metricCalled(store, metric).title;
    const marked =
      count > 1
        ? `● marks the best in ${title}, and ${count > 2 ? count - 1 : "one"} that cannot be told from it.`
        : `● marks the best in ${title}, which is ahead by more than chance.`;
    const alike =
      count === places.length
        ? `Chance could explain how ${title} differs between the runs.`
        : `${title} differs between the runs by more than chance.`;
    return [
      lacking > 0 && `${format.plural(lacking, "model lacks", "models lack")} this slice.`,
      refusal || (count > 0 && places.length > 1 && (isOneModel() ? alike : marked)),
      count > 0 && places.length > 2 && "This allows for their number.",
    ]
      .filter(Boolean)
      .join(" ");
  };
  return [list, div("cmw-note cmw-about cmw-below", note)];
}

function sharing(store: Context): Child {
  const { same_threshold } = store.settings;
  const places = computed(() => store.link.state.value.canShare.join());
  return show(() => {
    const all = places.value.split(",").filter(Boolean).map(Number);
    const [sharers, { models }] = [same_threshold.value, store.scene.value];
    if (all.length < 2 && !sharers.length) return null;
    const isAll = !sharers.length || sharers.length === models.length;
    return h(
      "label",
      { class: "cmw-pair cmw-sharing" },
      h("input", {
        type: "checkbox",
        checked: sharers.length > 0,
        disabled: !store.hasPython,
        "data-key": "same-threshold",
        onchange: () => store.set({ same_threshold: sharers.length ? [] : all }),
      }),
      span(
        "cmw-clip",
        "Same threshold",
        !isAll && [" for ", named(sharers.map((run) => models[run]).join(", "))],
      ),
    );
  });
}

export function leaderboard(store: Context, chooser: Child): Child {
  const { runs_metric, same_threshold } = store.settings;
  const asked = remote(store.link, () => ({
    ask: "leaderboard",
    settings: { ...selection(store), same_threshold: same_threshold.value },
    with: { metric: runs_metric.value },
  }));
  // Showing another model brings a new scene, and the list keeps its place meanwhile.
  let last: Leaderboard;
  const board = computed(() => {
    last = asked.answer.value ?? last;
    return last;
  });
  return [
    div(
      "cmw-controls cmw-choices",
      chooser,
      metricChoice(
        store,
        () => [board.value?.metric, board.value?.code ?? null],
        ({ better }) => store.hasPython && better,
      ),
    ),
    sharing(store),
    goalLines(store),
    answered(
      asked,
      when(
        () => board.value,
        () => table(store, board),
      ),
    ),
  ];
}
