// What the panels of the Runs tab share.

import { computed, signal } from "@preact/signals-core";
import { put } from "../../scope";
import { named, select, strong } from "../../ui/controls";
import { type Child, div, h, redraw, show, span } from "../../ui/dom";
import { onResize } from "../../ui/size";
import { type Trend, trend } from "../../ui/trend";
import type { Cell, Metric, Settings } from "../../wire";
import type { Context } from "../context";
import { canJudgeBy } from "./multilabel";

const CAPTION = 24;
/** No threshold changes these, so they are not among the scene's metrics. */
const OF_SCORES = [
  { name: "roc_auc", title: "ROC AUC", perClass: true, better: "higher" },
  { name: "average_precision", title: "Average precision", perClass: true, better: "higher" },
  { name: "mAP", title: "mAP", perClass: false, better: "higher" },
  { name: "log_loss", title: "Log loss", perClass: false, better: "lower" },
  { name: "brier", title: "Brier score", perClass: false, better: "lower" },
] as Metric[];

const hasScoreMetric = (store: Context, { name }: Metric) =>
  store.scene.value.slider &&
  (name === "average_precision" || (name === "mAP") === store.hasBackground.value);

export const metricCalled = (store: Context, name: string) =>
  store.metric(name) ?? OF_SCORES.find((each) => each.name === name);

/** What a question about the metric in view depends on. */
export const selection = (store: Context): Partial<Settings> => ({
  ...store.atThreshold(),
  selected_class: store.settings.selected_class.value,
  selected_cell: store.settings.selected_cell.value,
});

/** The class that a per-class metric is of, as Python picks it. */
export function classInView(store: Context): number | null {
  const { selected_class, selected_cell } = store.settings;
  const code = selected_class.value ?? store.scene.value.positive ?? selected_cell.value?.[0];
  return code !== undefined && code < store.size.value ? code : null;
}

export function metricChoice(
  store: Context,
  current: () => [name: string | undefined, code: number | null],
  isOffered: (metric: Metric) => unknown,
): Child {
  const [name, code] = [computed(() => current()[0]), computed(() => current()[1])];
  const isListed = (each: Metric) =>
    each.name === name.value ||
    (isOffered(each) &&
      (each.sentence || hasScoreMetric(store, each)) &&
      canJudgeBy(store, each) &&
      (code.value !== null || !each.perClass));
  // As text, so that a new step does not close the open list.
  const options = computed(() =>
    JSON.stringify(
      [...store.scene.value.metrics.filter((each) => each.sentence), ...OF_SCORES]
        .filter(isListed)
        .sort((one, other) => Number(one.perClass) - Number(other.perClass))
        .map((each) => [each.name, each.title]),
    ),
  );
  const choose = (runs_metric: string) => store.set({ runs_metric });
  return [
    show(() => name.value && select("Metric", JSON.parse(options.value), name.value, choose)),
    show(
      () =>
        code.value !== null &&
        metricCalled(store, name.value ?? "")?.perClass &&
        span("cmw-note cmw-clip", "of ", named(store.name(code.value))),
    ),
  ];
}

export const cellName = (store: Context, cell: Cell) => cell.map(store.name).join(" → ");

/** One above the other, each under its title and the reading of the point in view. */
export function stackedCharts(charts: () => Trend[]): HTMLElement {
  const size = signal([0, 0]);
  const element = redraw(div("cmw-trends"), () => {
    const [[width, height], all] = [size.value, charts()];
    return all.map((spec) => {
      const reading = () => {
        const place = spec.pointed.value ?? spec.current();
        return place >= 0 && place < spec.lines[0].x.length ? spec.label(place) : "";
      };
      return h(
        "figure",
        { class: "cmw-chart" },
        h("figcaption", {}, span("cmw-clip", strong(spec.title)), span("cmw-note", reading)),
        width > 0 && trend(spec, width, Math.floor(height / all.length) - CAPTION),
      );
    });
  });
  onResize(element, (width, height) => put(size, [width, height]));
  return element;
}
