import { computed, untracked } from "@preact/signals-core";
import { watch } from "../scope";

// A function among an element's attributes or children is kept up to date.
export type Child = Node | string | false | null | undefined | Child[] | (() => string);
export type Attributes = Record<string, unknown>;

export function setAttribute(element: Element, name: string, value: unknown) {
  const isAbsent = value === null || value === undefined;
  if (isAbsent || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
  else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

export function setText(node: Text, text: string) {
  if (node.data !== text) node.data = text;
}

function nodes(child: Child): Node[] {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (typeof child !== "function") {
    return child ? [typeof child === "string" ? new Text(child) : child] : [];
  }
  const text = new Text();
  watch(() => setText(text, child()));
  return [text];
}

function filled<Made extends Element>(element: Made, attributes: Attributes, children: Child[]) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value !== "function") setAttribute(element, name, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value as EventListener);
    else watch(() => setAttribute(element, name, value()));
  }
  element.append(...nodes(children));
  return element;
}

/** An element. Strings always become text, never markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const classed =
  <Tag extends "div" | "span">(tag: Tag) =>
  (name: string, ...children: Child[]) =>
    h(tag, { class: name }, children);
export const div = classed("div");
export const span = classed("span");

export const focusedIn = (element: Element) =>
  element.querySelector<HTMLElement>(":focus") ?? undefined;

const TABBABLE = ':is(button, input, select, [tabindex="0"]):not(:disabled, [tabindex="-1"])';

/** Focuses the first control in `element`, or else in the closest thing around it that has one. */
function focusNear(element: Element | null) {
  if (!element) return;
  const controls = [element, ...element.querySelectorAll(TABBABLE)];
  const found = controls.find((each) => each.matches(TABBABLE) && each.getClientRects().length);
  if (found) (found as HTMLElement).focus({ preventScroll: true });
  else focusNear(element.parentElement);
}

/** Fills an element with what `build` makes, again whenever a signal that it read changes. */
export function redraw<Made extends Element>(element: Made, build: () => Child): Made {
  watch(() => {
    const focused = focusedIn(element);
    const content = nodes(build());
    untracked(() => {
      element.replaceChildren(...content);
      if (!focused) return;
      // The focus never falls to the page, where the next key would be the notebook's.
      const heir = element.querySelector<HTMLElement>(`[data-key="${focused.dataset.key}"]`);
      heir?.focus({ preventScroll: true });
      if (!focusedIn(element)) focusNear(element);
    });
  });
  return element;
}

export const show = (build: () => Child) => redraw(div("cmw-contents"), build);

/** Content that is built when `test` becomes true, and not again while it stays so. */
export function when(test: () => unknown, build: () => Child): HTMLElement {
  const holds = computed(() => Boolean(test()));
  return show(() => holds.value && build());
}
