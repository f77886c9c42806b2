// Choosing a class for a row, by its name or by a digit.

import { computed, signal } from "@preact/signals-core";
import { named, searchField } from "../../ui/controls";
import { type Child, div, h, show } from "../../ui/dom";
import { action, type Menu } from "../../ui/popover";
import type { Context } from "../context";

const MOST_LISTED = 50;

/** The key that picks a class: its place in the matrix, unless the classes are digits. */
export function digitOf(store: Context, code: number): string {
  if (store.scene.value.names.every((name) => /^\d$/.test(name))) return store.name(code);
  const place = store.order.value.slice(0, 9).indexOf(code);
  return place < 0 ? "" : String(place + 1);
}

export function classList(store: Context, opened: Menu, choose: (code: number) => void): Child {
  const typed = signal("");
  const matches = computed(() => {
    const wanted = typed.value.trim().toLowerCase();
    const at = (code: number) => store.name(code).toLowerCase().indexOf(wanted);
    const found = store.order.value.filter((code) => at(code) >= 0);
    const rank = (code: number) => (wanted ? at(code) + store.name(code).length / 1e4 : 0);
    return found.sort((one, other) => rank(one) - rank(other)).slice(0, MOST_LISTED);
  });
  const takeFirst = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !matches.value.length) return;
    event.preventDefault();
    opened.close();
    choose(matches.value[0]);
  };
  const item = (code: number) => {
    const digit = digitOf(store, code);
    const key = digit !== store.name(code) && h("kbd", { "aria-hidden": true }, digit);
    return action(opened, [key, named(store.name(code))], () => choose(code));
  };
  return [
    searchField(typed, { onkeydown: takeFirst }),
    div(
      "cmw-list",
      show(() => matches.value.map(item)),
    ),
  ];
}
