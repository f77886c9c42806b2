import type { Store } from "../state/store";
import { named } from "../ui/controls";
import { type Child, div, h, redraw, span } from "../ui/dom";
import { count, percent } from "../ui/format";
import type { Metric } from "../wire";
import type { Context } from "./context";
import { explaining } from "./explain";
import { meanApFigure } from "./features/matching";
import { labelsAsClasses } from "./features/multilabel";
import { hasCounts, valueText, withAside } from "./values";
import { isPooled } from "./words";

/** The few figures that matter most. */
export function headlineMetrics(store: Store): Metric[] {
  const { positive, costs, unit, meanAps } = store.scene.value;
  // Cost takes the place of F1, which stands in for it where there is none.
  let names = ["precision", "recall", ...(costs ? [] : ["f1"]), "accuracy"];
  if (unit.holder) names = ["jaccard", "f1", "macro_jaccard", "macro_f1"];
  if (positive === null) names = unit.leading.slice(0, meanAps.length ? 3 : 4);
  if (store.isBand.value)
    names = ["precision", "recall", "abstained", ...(costs ? [] : ["covered_accuracy"])];
  if (!hasCounts(store)) {
    const isKnown = (name: string) =>
      !Number.isNaN(
        store.stops.value.series(name, positive ?? 0)[0] ?? store.stops.value.series(name)[0],
      );
    names = [...names, "balanced_accuracy", "macro_precision"].filter(isKnown).slice(0, 4);
  }
  return [...names, ...(costs ? ["cost"] : [])].map(store.metric);
}

/** Of the table on show, or where labels are pooled, of the labels. */
export function headline(store: Context): HTMLElement {
  const labels = labelsAsClasses(store);
  return redraw(div("cmw-headline"), () =>
    isPooled(store)
      ? figures(labels, labels.scene.value.unit.leading.map(store.metric))
      : [figures(store, headlineMetrics(store)), meanApFigure(store)],
  );
}

const toReview = ({ frame }: Context) =>
  percent(frame.value.value("abstained") / frame.value.value("n"));

/** Accuracy never stands without its baseline. */
function figures(store: Context, metrics: Metric[]): Child {
  const { positive } = store.scene.value;
  return metrics.map((metric) => {
    const { name } = metric;
    const code = metric.perClass ? positive : null;
    // An amount keeps the width of its longest value, so that a drag moves nothing.
    const longest = metric.isAmount
      ? Math.max(
          ...Array.from(
            store.stops.value.series(name === "abstained" ? "n" : name),
            (each) => count(each).length,
          ),
        )
      : 6;
    return h(
      "div",
      {
        class: "cmw-figure",
        tabindex: 0,
        "data-metric": name,
        ...explaining(store, metric, code),
      },
      div(
        "cmw-note cmw-clip",
        name === "abstained" ? ["To review", () => ` (${toReview(store)})`] : metric.title,
        metric === metrics[0] && code !== null && [" · ", named(store.name(code))],
        name === "accuracy" &&
          span(
            "",
            () => ` (baseline ${valueText(store, store.metric("baseline_accuracy"), null)})`,
          ),
      ),
      h(
        "div",
        { class: "cmw-big", style: `min-width:${longest - 0.5}ch` },
        withAside(store, metric, code),
      ),
    );
  });
}
