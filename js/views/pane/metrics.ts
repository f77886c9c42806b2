import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { put, watch } from "../../scope";
import { link } from "../../ui/controls";
import { type Child, div, h, show } from "../../ui/dom";
import type { Context } from "../context";
import type { GridPlan } from "../grid/measure";
import { allMetrics, averagesTable } from "./all-metrics";
import { browse } from "./browse";
import { classDetail } from "./class-detail";
import { findings } from "./findings";
import { canLineUp, linedUp } from "./lined-up";

/** The metrics of each class, and under them the selected class or else the findings. */
export function metricsTab(store: Context, plan: ReadonlySignal<GridPlan>): Child {
  const [showsAll, listsConfusions] = [signal(false), signal(false)];
  const form = computed(() => {
    if (plan.value.isSpread) return "none";
    return canLineUp(store, plan.value) ? "lined up" : "list";
  });
  const hasFindings = computed(() => plan.value.hasFindings);
  watch(() => {
    if (store.settings.selected_class.value !== null || form.value === "none")
      showsAll.value = false;
  });
  const above = () => {
    if (form.value === "none") return div("cmw-grow");
    return form.value === "list" ? browse(store, listsConfusions) : linedUp(store, plan);
  };
  const below = () => {
    const code = store.settings.selected_class.value;
    if (code !== null) return classDetail(store, code);
    return hasFindings.value ? averagesTable(store) : findings(store);
  };
  // The longer list says all that the findings would.
  const isSaid = () =>
    form.value === "list" &&
    listsConfusions.value &&
    !hasFindings.value &&
    store.settings.selected_class.value === null;
  const toggle = (label: string, style: string) =>
    link(
      label,
      () => {
        store.set({ tab: "metrics" });
        put(showsAll, !showsAll.value);
      },
      { class: `cmw-link ${style}`, "data-key": "all-metrics" },
    );
  return show(() =>
    showsAll.value
      ? [div("cmw-line", toggle("‹ Back", "")), allMetrics(store)]
      : [
          show(above),
          h(
            "div",
            { class: "cmw-band", hidden: isSaid },
            toggle("All metrics", "cmw-corner"),
            show(below),
          ),
        ],
  );
}
