import { remote } from "../../state/remote";
import { answered, button, named, select, strong } from "../../ui/controls";
import { type Child, div, h, show, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Context } from "../context";
import type { Change } from "./rows";

export function compareTab(store: Context, change: Change): Child {
  const rival = () => store.scene.value.basis.compare_to ?? null;
  const changes = remote(store.link, () =>
    rival() === null ? null : { ask: "changes", settings: store.atThreshold() },
  );
  const controls = () => {
    const { models, basis } = store.scene.value;
    const others = [...models.entries()].filter(([place]) => place !== basis.model_name);
    const threshold = store.exact.value?.rivalThreshold ?? null;
    return [
      span("", strong(models[basis.model_name ?? 0]), " against"),
      store.hasPython
        ? select<number | null>(
            "Compare with",
            [[null, "Choose a model"], ...others],
            rival(),
            (compare_to) => store.set({ compare_to }),
          )
        : named(models[rival() ?? 0]),
      threshold !== null &&
        span("cmw-note", `at its own threshold, ${format.threshold(Number(threshold))}`),
    ];
  };
  const result = () => {
    const answer = changes.answer.value;
    if (!answer) return null;
    const { fixed, broke, p } = answer;
    const list = (which: "fixed" | "broke", title: string) => {
      const open = () => {
        change.value = which;
        store.set({ tab: "rows", selected_cell: null, selected_class: null });
      };
      const tone = which === "fixed" ? "better" : "worse";
      return button(
        [title, h("b", { "data-tone": tone }, format.plural(answer[which], "row"))],
        open,
        { disabled: !store.hasPython, "data-key": which },
      );
    };
    const verdict =
      p < 0.05
        ? `it is ${fixed > broke ? "more" : "less"} accurate, by more than chance would give`
        : "chance alone could give this difference";
    return div(
      "cmw-line",
      list("fixed", "Fixed"),
      list("broke", "Broke"),
      span("", `McNemar’s exact p ${p < 0.001 ? "< 0.001" : `= ${format.rate(p)}`}: ${verdict}.`),
    );
  };
  return [div("cmw-line", show(controls)), answered(changes, show(result))];
}
