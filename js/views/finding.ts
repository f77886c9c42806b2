import { computed } from "@preact/signals-core";
import type { Confusion } from "../state/ranking";
import { isSame } from "../state/same";
import type { Store } from "../state/store";
import { button, named } from "../ui/controls";
import { h, span } from "../ui/dom";
import * as format from "../ui/format";
import type { Cell } from "../wire";

export interface Finding {
  target: Cell | number;
  names: string[];
  joint?: string;
  figure: string;
}

export const asFinding = (store: Store, { cell, count }: Confusion): Finding => ({
  target: cell,
  names: cell.map(store.name),
  figure: format.count(count),
});

export const missed = (store: Store, code: number): Finding => ({
  target: code,
  names: [store.name(code)],
  figure: `${format.count(store.frame.value.value("fn", code))} missed`,
});

/** Selects a class or a cell, even one that the focus hides. */
export function reveal(store: Store, target: Cell | number) {
  const focus = store.settings.focus_labels.value;
  if (focus && [target].flat().some((code) => !focus.includes(code)))
    store.set({ focus_labels: null });
  store.select(target);
}

/** A button that keeps its place while its finding follows the threshold. */
export function findingButton(
  store: Store,
  find: () => Finding | undefined,
  style = "cmw-button cmw-chip",
) {
  const finding = computed(find);
  const name = (place: number) =>
    span(
      "cmw-clip",
      named(() => finding.value?.names[place] ?? ""),
    );
  return button(
    [
      name(0),
      span("", () => (finding.value?.names[1] === undefined ? "" : (finding.value.joint ?? "→"))),
      name(1),
      h("b", {}, () => finding.value?.figure ?? "none"),
    ],
    () => finding.value && reveal(store, finding.value.target),
    {
      class: style,
      disabled: () => !finding.value,
      "data-selected": () => isSame(finding.value?.target, store.selected.value),
      title: () => finding.value?.names.join(` ${finding.value.joint ?? "→"} `),
    },
  );
}
