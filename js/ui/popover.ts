import { signal } from "@preact/signals-core";
import { clamp } from "../numbers";
import { listen, onDispose } from "../scope";
import { button } from "./controls";
import { type Attributes, type Child, div, focusedIn, h, redraw, span } from "./dom";

const CONTROLS = ":is(button, input, select):enabled";

/** Puts a popover under `anchor`, or over it where there is no room, and inside the window. */
export function place(popover: HTMLElement, anchor: DOMRect, alignRight: boolean) {
  const { offsetWidth: width, offsetHeight: height } = popover;
  const left = alignRight ? anchor.right - width : anchor.left;
  const fitsBelow = anchor.bottom + height + 12 < innerHeight || anchor.top < height + 12;
  const top = fitsBelow ? anchor.bottom + 6 : anchor.top - height - 6;
  popover.style.left = `${clamp(left, 6, innerWidth - width - 6)}px`;
  popover.style.top = `${clamp(top, 6, innerHeight - height - 6)}px`;
}

export interface Menu {
  close(): void;
  /** Shows other content in the same place. */
  go(content: MenuContent): void;
}
type MenuContent = (menu: Menu) => Child;

/** A button that opens a panel. The panel is in the top layer, so no output area clips it. */
export function menu(name: string, label: Child, content: MenuContent, more: Attributes = {}) {
  const shown = signal<MenuContent | null>(null);
  const panel = h("div", {
    class: "cmw-menu",
    popover: "auto",
    role: "dialog",
    "aria-label": name,
  });
  const position = () => shown.peek() && place(panel, opener.getBoundingClientRect(), true);
  const controls: Menu = {
    close: () => panel.matches(":popover-open") && panel.hidePopover(),
    go(next) {
      shown.value = next;
      requestAnimationFrame(() => {
        position();
        panel.querySelector<HTMLElement>(CONTROLS)?.focus({ preventScroll: true });
      });
    },
  };
  const opener = button(label, () => {}, {
    "aria-haspopup": "dialog",
    "aria-expanded": () => shown.value !== null,
    "data-key": name,
    ...more,
  });
  opener.popoverTargetElement = panel;
  listen<ToggleEvent>(panel, "beforetoggle", ({ newState }) => {
    if (newState === "open") return controls.go(content);
    if (focusedIn(panel)) opener.focus({ preventScroll: true });
    shown.value = null;
  });
  listen<KeyboardEvent>(panel, "keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") controls.close();
    else if (step && !(event.target instanceof HTMLSelectElement)) {
      const items = [...panel.querySelectorAll<HTMLElement>(CONTROLS)];
      items.at((items.indexOf(event.target as HTMLElement) + step) % items.length)?.focus();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });
  const sizes = new ResizeObserver(position);
  sizes.observe(panel);
  onDispose(() => sizes.disconnect());
  listen(window, "scroll", position, { capture: true, passive: true });
  return div(
    "cmw-contents",
    opener,
    redraw(panel, () => shown.value?.(controls)),
  );
}

export const withCaret = (label: Child) => [
  label,
  h("span", { class: "cmw-caret", "aria-hidden": true }),
];

export const menuItem = (label: Child, choose: () => void, isOn?: () => boolean) =>
  button(span("cmw-clip", label), choose, { class: "cmw-item", "aria-pressed": isOn });

/** An item that closes its menu. */
export const action = ({ close }: Menu, label: Child, choose: () => void, isOn?: () => boolean) =>
  menuItem(
    label,
    () => {
      close();
      choose();
    },
    isOn,
  );

export const heading = (text: string) => div("cmw-heading", text);
