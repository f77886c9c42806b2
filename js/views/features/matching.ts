// How closely a box must overlap a truth to match it.

import { entryField, parseNumber } from "../../ui/controls";
import { type Child, div, h, span, when } from "../../ui/dom";
import * as format from "../../ui/format";
import { action, heading, type Menu, menu, withCaret } from "../../ui/popover";
import type { Context } from "../context";
import { pointing } from "../explain";
import { hasAside } from "../values";

const USUAL = [0.25, 0.5, 0.75, 0.9];

function iouChoices(store: Context, own: Menu): Child {
  const { iou } = store.settings;
  const enter = (text: string) => {
    const typed = parseNumber(text);
    if (typed > 0 && typed <= 1) store.set({ iou: typed });
    else store.message.value = `“${text}” is not an IoU. Type a number above 0 and at most 1.`;
    own.close();
  };
  const choice = (value: number) =>
    action(
      own,
      String(value),
      () => store.set({ iou: value }),
      () => iou.value === value,
    );
  return [
    heading("Least overlap of a match"),
    USUAL.map(choice),
    div(
      "cmw-form",
      h(
        "label",
        { class: "cmw-line" },
        span("cmw-grow", "Other"),
        entryField(() => String(iou.value), enter, { size: 5 }),
      ),
    ),
  ];
}

export function iouMenu(store: Context): Child {
  const label = () => `IoU ≥ ${store.settings.iou.value}`;
  return when(
    () => store.settings.iou.value,
    () =>
      store.hasPython
        ? menu("IoU", withCaret(label), (own) => iouChoices(store, own))
        : span("cmw-note", label),
  );
}

/** It is of the ranking, so it stays put while the figures beside it follow the threshold. */
export function meanApFigure(store: Context): Child {
  const meaning = () => [
    div("", h("b", {}, "Mean average precision")),
    div(
      "",
      "The area under each class’s precision–recall curve, as COCO takes it, and then their mean. No threshold changes it.",
    ),
  ];
  const [own, before] = store.scene.value.meanAps.map(Number);
  const change = Number((own - before).toFixed(3));
  const aside = h(
    "span",
    { class: "cmw-aside", "data-tone": Boolean(change) && (change > 0 ? "better" : "worse") },
    before === undefined ? "\xa0" : format.change(change, format.rate),
  );
  return (
    own !== undefined &&
    !store.steps.isPast.value &&
    h(
      "div",
      {
        class: "cmw-figure",
        tabindex: 0,
        "data-metric": "mean_ap",
        ...pointing(store, meaning, () => null),
      },
      div("cmw-note cmw-clip", "mAP"),
      div("cmw-big", span("cmw-value", format.rate(own)), hasAside(store) && aside),
    )
  );
}
