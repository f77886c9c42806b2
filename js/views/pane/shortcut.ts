import { computed } from "@preact/signals-core";
import type { Confusion } from "../../state/ranking";
import { isSame } from "../../state/same";
import type { Store } from "../../state/store";
import { button, named } from "../../ui/controls";
import { h, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Cell } from "../../wire";

/** A class or a cell that is worth a look, with the figure that says why. */
export interface Shortcut {
  target: Cell | number;
  names: string[];
  joint?: string;
  figure: string;
  /** The length of its bar, from 0 to 1. */
  share?: number;
}

/** One of a list of confusions, the largest first. */
export function toConfusion(store: Store, list: Confusion[], rank: number): Shortcut | undefined {
  if (!list[rank]) return;
  const { cell, count } = list[rank];
  return {
    target: cell,
    names: cell.map(store.name),
    figure: format.count(count),
    share: count / list[0].count,
  };
}

/** Selects a class or a cell, even one that the focus hides. */
export function reveal(store: Store, target: Cell | number) {
  const focus = store.settings.focus_labels.value;
  if (focus && [target].flat().some((code) => code < store.size.value && !focus.includes(code)))
    store.set({ focus_labels: null });
  store.select(target);
}

function hasLongNames(store: Store): boolean {
  const { names } = store.scene.value;
  return names.join("").length > 8 * names.length;
}

/** A button that keeps its place while what it leads to follows the threshold. */
export function shortcutButton(
  store: Store,
  key: string,
  current: () => Shortcut | undefined,
  hasBar = false,
) {
  const shortcut = computed(current);
  const joint = () => (shortcut.value?.names[1] === undefined ? "" : (shortcut.value.joint ?? "→"));
  const name = (place: number) =>
    span(
      "cmw-clip",
      named(() => shortcut.value?.names[place] ?? ""),
    );
  return button(
    [
      span("cmw-ends", name(0), span("", joint), name(1)),
      hasBar &&
        h("span", { class: "cmw-amount", style: () => `--fill:${shortcut.value?.share ?? 0}` }),
      h("b", {}, () => shortcut.value?.figure ?? ""),
    ],
    () => shortcut.value && reveal(store, shortcut.value.target),
    {
      class: "cmw-shortcut",
      "data-key": key,
      style: hasBar && (() => `--bars:${hasLongNames(store) ? 12 : 40}%`),
      // Not `disabled`, which would drop the focus.
      "aria-disabled": () => !shortcut.value,
      "aria-label": () => (shortcut.value ? null : "None"),
      tabindex: () => (shortcut.value ? 0 : -1),
      "data-selected": () => isSame(shortcut.value?.target, store.selected.value),
      title: () => shortcut.value?.names.join(` ${joint()} `),
    },
  );
}
