import type { Store } from "../state/store";
import { named } from "../ui/controls";
import { div, h, redraw, span } from "../ui/dom";
import { count } from "../ui/format";
import type { Metric } from "../wire";
import type { Context } from "./context";
import { explaining } from "./explain";
import { valueText, withAside } from "./values";

/** The few figures that matter most. */
export function headlineMetrics(store: Store): Metric[] {
  const { positive, costs } = store.scene.value;
  // Cost takes the place of F1, which stands in for it where there is none.
  let names = ["precision", "recall", ...(costs ? [] : ["f1"]), "accuracy"];
  if (positive === null) names = ["accuracy", "macro_f1", "mcc", "n"];
  return [...names, ...(costs ? ["cost"] : [])].map(store.metric);
}

/** Accuracy never stands without its baseline. */
export function headline(store: Context): HTMLElement {
  return redraw(div("cmw-headline"), () => {
    const { positive } = store.scene.value;
    return headlineMetrics(store).map((metric) => {
      const { name } = metric;
      const code = metric.perClass ? positive : null;
      // An amount keeps the width of its longest value, so that a drag moves nothing.
      const longest = metric.isAmount
        ? Math.max(...Array.from(store.stops.value.series(name), (each) => count(each).length))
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
          metric.title,
          name === "precision" && code !== null && [" · ", named(store.name(code))],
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
  });
}
