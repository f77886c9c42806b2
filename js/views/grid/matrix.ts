import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { h, redraw } from "../../ui/dom";
import type { Context } from "../context";
import { canvasGrid } from "./canvas";
import type { Cursor } from "./keys";
import type { GridPlan, TableSizes } from "./measure";
import { tableGrid } from "./table";

/** The grid, in whichever form suits its size. */
export function matrix(store: Context, plan: ReadonlySignal<GridPlan>): HTMLElement {
  const cursor = signal<Cursor>([0, 0]);
  // As text, so that a plan with the same sizes draws nothing anew.
  const sizes = computed(() => JSON.stringify(plan.value.table));
  const element = h("div", {
    class: "cmw-matrix",
    "aria-busy": () => store.isPending.value,
    style: () => plan.value.isSpread && `width:${store.room.width.value}px`,
  });
  return redraw(element, () => {
    const table: TableSizes | null = JSON.parse(sizes.value);
    // Opening a group far down a grid that scrolls must not send it back to its top.
    const top = element.firstElementChild?.scrollTop;
    if (top) queueMicrotask(() => element.firstElementChild?.scrollTo({ top }));
    return table ? tableGrid(store, table, cursor) : canvasGrid(store, cursor);
  });
}
