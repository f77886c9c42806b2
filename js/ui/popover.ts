import { signal } from "@preact/signals-core";
import { clamp } from "../numbers";
import { listen, onDispose } from "../scope";
import { button } from "./controls";
import { type Attributes, type Child, div, focusedIn, h, redraw, span } from "./dom";

const CONTROLS = ":is(button, input, select):enabled";
const GAP = 6;

function cardOf(popover: HTMLElement): Element {
  const root = popover.closest(".cmw") ?? document.body;
  return root.querySelector(".cmw-card") ?? root;
}

/** The part of its card that a popover may cover. Outside the card, VS Code's cells cover it. */
export function roomFor(popover: HTMLElement): DOMRect {
  const card = cardOf(popover).getBoundingClientRect();
  const [left, width] = inSight(card.left, card.width, innerWidth, popover.offsetWidth);
  const [top, height] = inSight(card.top, card.height, innerHeight, popover.offsetHeight);
  return new DOMRect(left, top, width, height);
}

/** Along one axis: what the window shows of the card, or as much more as the popover needs. */
function inSight(start: number, length: number, window: number, needed: number) {
  const shown = Math.min(start + length, window) - Math.max(start, 0);
  const room = Math.min(length, Math.max(shown, needed + 2 * GAP));
  return [clamp(0, start, start + length - room) + GAP, room - 2 * GAP];
}

/** Puts a popover under `anchor`, or over it where there is no room, and inside its card. */
export function place(popover: HTMLElement, anchor: DOMRect, alignRight: boolean) {
  const { style } = popover;
  const card = cardOf(popover);
  style.setProperty("--room-width", `${Math.min(card.clientWidth, innerWidth) - 2 * GAP}px`);
  style.setProperty("--room-height", `${Math.min(card.clientHeight, innerHeight) - 2 * GAP}px`);
  // Its width depends on what lies to its right.
  style.left = "0";
  const { offsetWidth: width, offsetHeight: height } = popover;
  const room = roomFor(popover);
  const [below, above] = [anchor.bottom + GAP, anchor.top - height - GAP];
  const left = alignRight ? anchor.right - width : anchor.left;
  const top = below + height <= room.bottom || above < room.top ? below : above;
  style.left = `${clamp(left, room.left, room.right - width)}px`;
  style.top = `${clamp(top, room.top, room.bottom - height)}px`;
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
