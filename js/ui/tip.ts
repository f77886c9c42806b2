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
    if (anchor) place(element, anchor, false);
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
