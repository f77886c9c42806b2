import { signal } from "@preact/signals-core";
import { listen, watch } from "../scope";
import { type Child, h, redraw } from "./dom";
import { place, roomFor } from "./popover";

export interface Tip {
  element: HTMLElement;
  show(anchor: DOMRect, content: () => Child): void;
  hide(): void;
}

/** One tooltip for a whole view. It keeps clear of the block of elements that `subject` gives. */
export function createTip(subject: () => ArrayLike<Element>): Tip {
  const shown = signal<[DOMRect, () => Child] | null>(null);
  const element = h("div", { class: "cmw-tip", popover: "manual", role: "tooltip" });
  redraw(element, () => shown.value?.[1]());
  watch(() => {
    const anchor = shown.value?.[0];
    if (element.isConnected) element.togglePopover(Boolean(anchor));
    if (!anchor) return;
    place(element, anchor, false);
    const block = subject();
    const [first, last] = [block[0], block[block.length - 1]].map((each) =>
      each?.getBoundingClientRect(),
    );
    const own = element.getBoundingClientRect();
    if (!last || own.left > last.right || own.top > last.bottom || own.bottom < first.top) return;
    const [room, beside, above] = [roomFor(element), last.right + 8, anchor.top - own.height - 6];
    if (beside + own.width <= room.right) element.style.left = `${beside}px`;
    else if (above >= room.top) element.style.top = `${above}px`;
  });
  const hide = () => {
    shown.value = null;
  };
  listen(window, "wheel", hide, { capture: true, passive: true });
  return {
    element,
    hide,
    show(anchor, content) {
      shown.value = [anchor, content];
    },
  };
}
