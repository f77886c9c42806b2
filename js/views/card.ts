import { computed, signal } from "@preact/signals-core";
import { clamp } from "../numbers";
import { listen, put, watch } from "../scope";
import { type Child, div, h, setAttribute } from "../ui/dom";
import { dragging } from "../ui/drag";
import { onResize } from "../ui/size";
import type { Context } from "./context";
import { FEW_CLASSES } from "./grid/measure";

const [FULL, SHORT, SHORTEST, PANE_BELOW, MOST_EXTRA, KEY_STEP] = [626, 570, 480, 520, 2000, 40];

/** The frame of the widget. Its height is its own: nothing inside it can change that. */
export function card(store: Context, ...content: Child[]): HTMLElement {
  const { room } = store;
  const { groups, multilabel, unit } = store.scene.peek();
  // By the classes at the opening, so that merging some, or opening a group, resizes nothing.
  const classes = groups.length || multilabel ? Number.POSITIVE_INFINITY : store.size.peek();
  const plain = classes <= 4 && !unit.holder ? SHORTEST : classes <= FEW_CLASSES ? SHORT : FULL;
  const extra = signal(0);
  const height = computed(
    () => (store.scene.value.slider ? FULL : plain) + (room.isNarrow.value ? PANE_BELOW : 0),
  );
  const element = h(
    "div",
    { class: "cmw-card", tabindex: -1, "data-narrow": () => room.isNarrow.value },
    content,
    grip(extra, () => room.fillsWindow.value),
  );
  onResize(element, (width) => put(room.width, width));
  // The top layer is the one place that no notebook clips or covers.
  watch(() => {
    const fills = room.fillsWindow.value;
    if (fills === element.hasAttribute("popover")) return;
    setAttribute(element, "popover", fills && "manual");
    if (fills) element.showPopover();
    element.focus({ preventScroll: true });
  });
  listen<KeyboardEvent>(element, "keydown", ({ key }) => {
    if (key === "Escape" && store.selected.value === null) room.fillsWindow.value = false;
  });
  const frame = div("cmw-frame", element);
  watch(() => frame.style.setProperty("--card", `${height.value + extra.value}px`));
  return frame;
}

/** The card's lower edge, which drags it taller. */
function grip(extra: { value: number }, isHidden: () => boolean): HTMLElement {
  const set = (pixels: number) => put(extra, clamp(Math.round(pixels), 0, MOST_EXTRA));
  let from = 0;
  return h("div", {
    class: "cmw-grip",
    role: "separator",
    tabindex: 0,
    hidden: isHidden,
    title: "Drag to make it taller",
    "aria-label": "Extra height",
    "aria-valuemin": 0,
    "aria-valuemax": MOST_EXTRA,
    "aria-valuenow": () => extra.value,
    ondblclick: () => set(0),
    onpointerdown: dragging({
      start(event) {
        event.preventDefault();
        from = extra.value;
      },
      move: (_, __, dy) => set(from + dy),
    }),
    onkeydown(event: KeyboardEvent) {
      const step = { ArrowDown: KEY_STEP, ArrowUp: -KEY_STEP, Home: -MOST_EXTRA }[event.key];
      if (!step) return;
      event.preventDefault();
      set(extra.value + step);
    },
  });
}
