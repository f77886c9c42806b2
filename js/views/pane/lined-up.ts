import { computed, type ReadonlySignal } from "@preact/signals-core";
import { clamp } from "../../numbers";
import { worstFirst } from "../../state/ranking";
import { button, named } from "../../ui/controls";
import { div, h, redraw, span } from "../../ui/dom";
import { withArrowKeys } from "../../ui/roving";
import type { Metric } from "../../wire";
import type { Context } from "../context";
import { explaining } from "../explain";
import { layoutOf } from "../grid/cell";
import { fitMetrics, type GridPlan, metricWidth } from "../grid/measure";
import { aside, hasAside, valueText } from "../values";

/** The height of the tabs, as in pane.css. */
const TABS = 32;
/** Rows this tall have room for a second line, and for the class's name. */
const [TWO_LINES, NAMED] = [23, 64];

/** Whether a table of rows can stand level with the grid's, with all that it has to say. */
export function canLineUp(store: Context, { table }: GridPlan): boolean {
  if (!table || table.scrolls || store.room.isNarrow.value) return false;
  return table.rowPitch >= TWO_LINES || !hasAside(store);
}

/** Each class's metrics, level with its row of the grid. */
export function linedUp(store: Context, plan: ReadonlySignal<GridPlan>): HTMLElement {
  const pitch = computed(() => plan.value.table?.rowPitch ?? 0);
  const isRoomy = computed(() => pitch.value >= TWO_LINES);
  const style = () => {
    const { head = 0, gap = 0 } = plan.value.table ?? {};
    return `--head:${store.room.gridTop.value + head - TABS}px;--pitch:${pitch.value}px;--gap:${gap}px`;
  };
  // Equal where there is room, so that their bars can be compared.
  const widthOf = (metric: Metric, all: Metric[]) => {
    const widest = Math.max(...all.map((each) => metricWidth(store, each)));
    return widest * all.length <= store.room.pane.value ? widest : metricWidth(store, metric);
  };
  const header = (metric: Metric, place: number, all: Metric[]) =>
    h(
      "th",
      {
        scope: "col",
        "data-amount": metric.isAmount,
        style: `width:${widthOf(metric, all)}px`,
      },
      button(metric.title, () => store.set({ labels: worstFirst(store, metric) }), {
        class: "cmw-sort cmw-clip",
        tabindex: place ? -1 : 0,
        "data-key": `order-${metric.name}`,
        ...explaining(store, metric, store.positive.value),
      }),
    );
  const cell = (metric: Metric, code: number) => {
    const filled = () => `--fill:${clamp(store.frame.value.value(metric.name, code) || 0, 0, 1)}`;
    return h(
      "td",
      {
        tabindex: -1,
        "data-metric": metric.name,
        "data-amount": metric.isAmount,
        "data-key": `${metric.name}-${code}`,
        ...explaining(store, metric, code),
      },
      span("cmw-value", () => valueText(store, metric, code)),
      isRoomy.value &&
        (hasAside(store)
          ? aside(store, metric, code)
          : h("span", { class: "cmw-bar", style: metric.isBounded && filled })),
    );
  };
  const row = (code: number, metrics: Metric[]) =>
    h(
      "tr",
      { "data-selected": () => store.settings.selected_class.value === code },
      h("th", { scope: "row" }, span("cmw-row-name cmw-clip", named(store.name(code)))),
      code < store.size.value && metrics.map((metric) => cell(metric, code)),
    );
  const table = h("table", {
    class: "cmw-lined",
    "aria-label": "Metrics by class",
    "data-form": () => (pitch.value >= NAMED ? "named" : isRoomy.value ? "roomy" : "tight"),
    "aria-busy": () => store.isPending.value,
    style,
  });
  redraw(table, () => {
    const metrics = fitMetrics(store, store.room.pane.value);
    return [
      h(
        "thead",
        {},
        h("tr", {}, h("th", { scope: "col" }, span("cmw-unseen", "Class")), metrics.map(header)),
      ),
      h(
        "tbody",
        {},
        layoutOf(store).down.map((code) => row(code, metrics)),
      ),
    ];
  });
  return div("cmw-beside", withArrowKeys(table));
}
