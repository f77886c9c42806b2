import { signal } from "@preact/signals-core";
import { type Child, h, listen, redraw, watch } from "./dom";
import { place } from "./popover";

export interface Tip {
  element: HTMLElement;
  show(anchor: DOMRect, content: () => Child): void;
  hide(): void;
}

/** One tooltip for a whole view. */
export function createTip(): Tip {
  const shown = signal<[DOMRect, () => Child] | null>(null);
  const element = h("div", { class: "cmw-tip", popover: "manual", role: "tooltip" });
  redraw(element, () => shown.value?.[1]());
  watch(() => {
    const anchor = shown.value?.[0];
    if (element.isConnected) element.togglePopover(Boolean(anchor));
    if (!anchor) return;
    place(element, anchor, false);
    // A tip that would hide the cells that it is about moves to their right, or else above.
    const cells = element.parentElement?.querySelectorAll(".cmw-cell") ?? [];
    const [first, last] = [cells[0], cells[cells.length - 1]].map((cell) =>
      cell?.getBoundingClientRect(),
    );
    const own = element.getBoundingClientRect();
    if (!last || own.left > last.right || own.top > last.bottom || own.bottom < first.top) return;
    if (last.right + own.width + 16 < innerWidth) element.style.left = `${last.right + 8}px`;
    else if (anchor.top > own.height + 12) element.style.top = `${anchor.top - own.height - 6}px`;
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
