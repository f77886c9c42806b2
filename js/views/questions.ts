// What the data cannot tell is asked of the user, in the place of the result that depends on it.

import { computed } from "@preact/signals-core";
import { unpack } from "../state/packing";
import { button, named } from "../ui/controls";
import { type Child, div, h, show, span } from "../ui/dom";
import { action, heading, menu, withCaret } from "../ui/popover";
import type { Settings, Undecided } from "../wire";
import type { Context } from "./context";

type Option = [label: Child, choose: () => void, isOn: () => boolean];

export const isUndecided = (store: Context, what: Undecided) =>
  store.scene.value.undecided.includes(what);

function positiveOptions(store: Context): Option[] {
  const { positive, positiveChoices } = store.scene.value;
  return Array.from(unpack(positiveChoices), (code) => [
    span("cmw-clip", named(store.name(code))),
    () => store.set({ pos_label: code }),
    () => code === positive,
  ]);
}

export function weightOptions(store: Context): Option[] {
  const option = (label: string, kind: Settings["weight_kind"]): Option => [
    label,
    () => store.set({ weight_kind: kind }),
    () => store.settings.weight_kind.value === kind,
  ];
  return [option("Repeated rows", "repeats"), option("Sampling weights", "sampling")];
}

const QUESTIONS = {
  pos_label: {
    text: "Which class is to be found?",
    help: "It becomes the positive class.",
    options: positiveOptions,
  },
  weight_kind: {
    text: "What do the weights stand for?",
    help: "Repeated rows, if a weight of 3 is three rows that were observed. Sampling weights, if they come from a survey, or are prices and the like.",
    options: weightOptions,
  },
};

export function question(store: Context, what: Undecided): Child {
  const { text, help, options } = QUESTIONS[what];
  if (!store.hasPython)
    return div("cmw-note", `This needs an answer that the page was saved without: ${text}`);
  return h(
    "div",
    { class: "cmw-question", role: "group", "aria-label": text, title: help },
    h("b", {}, text),
    div(
      "cmw-line",
      options(store).map(([label, choose]) => button(label, choose)),
    ),
    div("cmw-note", help),
  );
}

/** The question while it is open, and then what `build` makes. */
export function onceDecided(store: Context, what: Undecided, build: () => Child): Child {
  const isOpen = computed(() => isUndecided(store, what));
  return show(() => (isOpen.value ? question(store, what) : build()));
}

/** Which of two classes is positive, where that is a choice. */
export function positiveMenu(store: Context): HTMLElement {
  return show(() => {
    const { positive, assumed, positiveChoices, multilabel } = store.scene.value;
    if (positive === null || multilabel || unpack(positiveChoices).length !== 2) return null;
    const label = [
      span("cmw-clip", "Positive: ", named(store.name(positive))),
      assumed && " (assumed)",
    ];
    if (!store.hasPython) return span("cmw-note cmw-pair", label);
    return menu(
      "Positive class",
      withCaret(label),
      (own) => [
        heading("The class to be found"),
        positiveOptions(store).map((option) => action(own, ...option)),
      ],
      { class: `cmw-button${isUndecided(store, "pos_label") ? "" : " cmw-quiet"}` },
    );
  });
}
