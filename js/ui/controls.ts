import type { ReadonlySignal, Signal } from "@preact/signals-core";
import { watch } from "../scope";
import { type Attributes, type Child, div, h, span } from "./dom";
import * as format from "./format";

export const button = (label: Child, onclick: (event: Event) => void, more: Attributes = {}) =>
  h("button", { type: "button", class: "cmw-button", onclick, ...more }, label);

export const link = (label: Child, onclick: () => void, more: Attributes = {}) =>
  button(label, onclick, { class: "cmw-link", ...more });

/** The user's own text, which may run right to left. */
export const named = (text: Child) => h("bdi", {}, text);
export const strong = (text: Child) => h("b", {}, named(text));

/** Something that is in force, with a cross if it can be cleared. */
export const chip = (label: Child, title: string, clear: false | (() => void)) =>
  clear
    ? button([span("cmw-clip", label), "✕"], clear, { class: "cmw-filter", title })
    : span("cmw-filter", span("cmw-clip", label));

export function segments<Value>(
  label: string,
  options: [Value, Child][],
  current: () => Value,
  choose: (value: Value) => void,
): HTMLElement {
  return h(
    "div",
    { class: "cmw-segments", role: "group", "aria-label": label },
    options.map(([value, text], place) =>
      button(text, () => choose(value), {
        class: null,
        "data-key": `${label}-${place}`,
        "aria-pressed": () => current() === value,
      }),
    ),
  );
}

export function select<Value>(
  label: string,
  options: [Value, string][],
  current: Value,
  choose: (value: Value) => void,
): HTMLElement {
  const element = h(
    "select",
    {
      "aria-label": label,
      "data-key": label,
      onchange: () => choose(options[element.selectedIndex][0]),
    },
    options.map(([value, text]) => h("option", { selected: value === current }, text)),
  );
  return element;
}

export function textField(label: string, value: Signal<string>, more: Attributes = {}) {
  const oninput = () => {
    value.value = field.value;
  };
  const field = h("input", { "aria-label": label, value: value.peek(), oninput, ...more });
  return field;
}

/** A field whose text counts once it is entered or left. Escape takes the edit back. */
export function entryField(
  current: () => string,
  enter: (typed: string) => void,
  more: Attributes = {},
) {
  const restore = () => {
    field.value = current();
  };
  const field = h("input", {
    inputmode: "decimal",
    onchange() {
      if (field.value !== current()) enter(field.value);
      restore();
    },
    onkeydown: ({ key }: KeyboardEvent) => key === "Escape" && restore(),
    ...more,
  });
  watch(restore);
  return field;
}

export const searchField = (value: Signal<string>, more: Attributes = {}) =>
  textField("Search by name", value, { type: "search", placeholder: "Search by name", ...more });

/** NaN unless the whole text is a number. It may be written as we write them: 1,000 or 90%. */
export function parseNumber(text: string): number {
  const plain = text
    .trim()
    .replace("−", "-")
    .replace(/^-?[1-9]\d{0,2}(,\d{3})+(?=\.|$)/, (digits) => digits.replaceAll(",", ""))
    .replace(/ ?%$/, "e-2")
    .replace(/inf$/, "Infinity");
  return /^[-+]?(Infinity|[\d.]+(e[-+]?\d+)?)$/i.test(plain) ? Number(plain) : Number.NaN;
}

export function pager(start: number, size: number, total: number, page: Signal<number>): Child {
  const [current, last] = [Math.floor(start / size), Math.ceil(total / size) - 1];
  const go = (label: string, text: string, target: number) =>
    button(
      text,
      () => {
        page.value = Math.max(0, Math.min(last, target));
      },
      {
        class: "cmw-turn",
        "aria-label": label,
        "data-key": label,
        "aria-disabled": target < 0 || target > last || target === current,
      },
    );
  return (
    last > 0 &&
    div(
      "cmw-line cmw-pager",
      `${format.count(start + 1)}–${format.count(Math.min(total, start + size))} of ${format.count(total)}`,
      go("First page", "«", 0),
      go("Previous page", "‹", current - 1),
      go("Next page", "›", current + 1),
      go("Last page", "»", last),
    )
  );
}

/** What has gone wrong, if anything. Screen readers announce it. */
export const troubleLine = (text: () => string) =>
  h("div", { class: "cmw-note cmw-trouble", role: "status" }, text);

/** Content from Python. It fades while a newer answer is due, and says why if none comes. */
export function answered(
  source: { trouble: ReadonlySignal<string>; isCurrent: ReadonlySignal<boolean> },
  content: Child,
): Child {
  return [
    troubleLine(() => source.trouble.value),
    h("div", { class: "cmw-answer", "aria-busy": () => !source.isCurrent.value }, content),
  ];
}

export const scrolling = (label: string, ...content: Child[]) =>
  h("div", { class: "cmw-scroll", tabindex: 0, role: "group", "aria-label": label }, content);

/** A column's header that sorts by it. `direction` is 1 or -1 on the sorted column, else 0. */
export const sortHeader = (
  title: Child,
  key: unknown,
  direction: number,
  sort: () => void,
  more: Attributes = {},
) =>
  h(
    "th",
    {
      scope: "col",
      "aria-sort": (direction !== 0 && (direction > 0 ? "ascending" : "descending")) || null,
    },
    button(title, sort, { class: "cmw-sort", "data-key": `sort-${key}`, ...more }),
  );
