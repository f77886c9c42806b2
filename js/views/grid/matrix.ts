import { computed, signal } from "@preact/signals-core";
import { div, h, redraw, when } from "../../ui/dom";
import type { Context } from "../context";
import { canvasGrid } from "./canvas";
import { finder, hasFinder } from "./finder";
import type { Cursor } from "./keys";
import { measureTable } from "./measure";
import { tableGrid } from "./table";

const FINDER_WIDTH = 250;

/** The grid, in whichever form suits its size. */
export function matrix(store: Context): HTMLElement {
  const cursor = signal<Cursor>([0, 0]);
  const isBeside = computed(() => hasFinder(store) && store.width.value >= 760);
  const room = () => store.width.value - (isBeside.value ? FINDER_WIDTH + 12 : 0);
  const sizes = computed(() => measureTable(store, room()));
  return h(
    "div",
    {
      class: "cmw-matrix",
      "data-beside": () => isBeside.value,
      "aria-busy": () => store.isPending.value,
      style: `--finder:${FINDER_WIDTH}px`,
    },
    redraw(div("cmw-grid"), () =>
      sizes.value ? tableGrid(store, sizes.value, cursor) : canvasGrid(store, room, cursor),
    ),
    when(
      () => hasFinder(store),
      () => finder(store),
    ),
  );
}
