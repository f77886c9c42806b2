import { named } from "../ui/controls";
import { div, h, redraw, span } from "../ui/dom";
import { count } from "../ui/format";
import type { Context } from "./context";
import { explaining, valueText, withAside } from "./explain";

/** The few figures that matter most. Accuracy never stands without its baseline. */
export function headline(store: Context): HTMLElement {
  return redraw(div("cmw-headline"), () => {
    const { positive, costs, multilabel } = store.scene.value;
    const usual =
      positive === null
        ? ["accuracy", "macro_f1", "mcc", "n"]
        : ["precision", "recall", "f1", "accuracy"];
    const names = multilabel
      ? ["micro_f1", "macro_f1", "micro_precision", "micro_recall", "n"]
      : usual;
    return [...names, ...(costs ? ["cost"] : [])].map((name) => {
      const metric = store.metric(name);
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
