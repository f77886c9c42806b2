// Lists of any length, of which only the part in sight is drawn.

import { computed, signal } from "@preact/signals-core";
import { range } from "../numbers";
import { listen, watch } from "../scope";
import { scrolling } from "./controls";
import { type Child, div, h, redraw } from "./dom";
import { onResize } from "./size";

// Items beyond each edge, so that the Tab key always has a next one to go to.
const SPARE = 4;

interface Items {
  count(): number;
  /** The height of an item, in pixels. */
  pitch(): number;
  item(place: number): Child;
  /** The list goes back to its top when a signal that this reads changes. */
  rewind?(): unknown;
}

function inSight(scroller: HTMLElement, items: Items, gap: (height: number) => Child) {
  const [top, height] = [signal(0), signal(320)];
  const count = computed(items.count);
  const first = computed(() => {
    const place = Math.min(count.value, top.value / items.pitch());
    return Math.max(0, (Math.floor(place / SPARE) - 1) * SPARE);
  });
  const end = computed(() =>
    Math.min(count.value, first.value + Math.ceil(height.value / items.pitch()) + 3 * SPARE),
  );
  listen(scroller, "scroll", () => {
    top.value = scroller.scrollTop;
  });
  onResize(scroller, (_, own) => {
    height.value = own;
  });
  watch(() => {
    items.rewind?.();
    if (top.peek()) scroller.scrollTop = top.value = 0;
  });
  const skipped = (places: number) => places > 0 && gap(places * items.pitch());
  return () => [
    skipped(first.value),
    range(end.value - first.value).map((step) => items.item(first.value + step)),
    skipped(count.value - end.value),
  ];
}

export function longList(label: string, items: Items): HTMLElement {
  const scroller = scrolling(label);
  const gap = (height: number) => h("div", { style: `height:${height}px` });
  scroller.append(redraw(div(""), inSight(scroller, items, gap)));
  return scroller;
}

export function longTable(label: string, head: () => Child, rows: Items): HTMLElement {
  const scroller = scrolling(label);
  const gap = (height: number) => h("tr", { "aria-hidden": true, style: `height:${height}px` });
  scroller.append(
    h(
      "table",
      { class: "cmw-long-table", style: () => `--pitch:${rows.pitch()}px` },
      h("thead", {}, redraw(h("tr"), head)),
      redraw(h("tbody"), inSight(scroller, rows, gap)),
    ),
  );
  return scroller;
}
