import { computed } from "@preact/signals-core";
import { range } from "../../numbers";
import { confusions } from "../../state/ranking";
import { OUTCOMES, outcomeOf } from "../../state/store";
import { strong } from "../../ui/controls";
import { type Child, div, h, span } from "../../ui/dom";
import type { Context } from "../context";
import { pointing } from "../explain";
import { valueText } from "../values";
import { OUTCOME_NAMES } from "../words";
import { shortcutButton, toConfusion } from "./shortcut";

const LISTED = 3;

/** One class against the rest: its four counts, and the classes that it is confused with. */
export function classDetail(store: Context, code: number): Child {
  const quarters = OUTCOMES.filter((outcome) => store.metric(outcome)).map((outcome) =>
    h(
      "div",
      {
        class: `cmw-quarter cmw-${outcome}`,
        tabindex: 0,
        title: OUTCOME_NAMES[outcome],
        ...pointing(store, null, () => (cell) => 2 * Number(outcomeOf(cell, code) === outcome)),
      },
      span("", outcome.toUpperCase()),
      h("b", {}, () => valueText(store, store.metric(outcome), code)),
    ),
  );
  const neighbours = (caption: string, side: number) => {
    const found = computed(() => confusions(store, LISTED, (...cell) => cell[side] === code));
    const entry = (rank: number) =>
      shortcutButton(store, `${caption}-${rank}`, () => {
        const each = toConfusion(store, found.value, rank);
        return each && { ...each, names: [each.names[1 - side]] };
      });
    return h(
      "div",
      { role: "group", "aria-label": caption },
      div("cmw-note", () => `${caption}${found.value.length ? "" : ": none"}`),
      range(LISTED).map(entry),
    );
  };
  return [
    div("cmw-caption cmw-clip", strong(store.name(code)), " against the rest"),
    h(
      "div",
      { class: "cmw-quarters", role: "group", "aria-label": "This class against the rest" },
      quarters,
    ),
    (store.size.value > 2 || store.hasBackground.value) &&
      div("cmw-neighbours", neighbours("It is mistaken for", 0), neighbours("Mistaken for it", 1)),
  ];
}
