import { watch } from "../../scope";
import { unpack } from "../../state/packing";
import { button, named, parseNumber, strong } from "../../ui/controls";
import { type Child, div, h, show, span } from "../../ui/dom";
import * as format from "../../ui/format";
import { action, heading, menu, withCaret } from "../../ui/popover";
import type { Slider } from "../../wire";
import type { Context } from "../context";
import { classList } from "../menus/classes";
import { valueText } from "../values";
import { findForm } from "./find";
import { scoreAxis, track } from "./track";

export function slider(store: Context): HTMLElement {
  const field = thresholdField(store);
  return div(
    "cmw-slider",
    div(
      "cmw-top",
      div(
        "cmw-line cmw-rule-line",
        show(() => span("cmw-clip", ruleWords(store))),
        field,
        h("span", { class: "cmw-note cmw-effect" }, () => effect(store)),
      ),
      div(
        "cmw-line",
        show(() => controls(store)),
      ),
    ),
    track(store),
  );
}

function ruleWords(store: Context): Child {
  const { slider, positive } = store.scene.value;
  if (positive !== null) return ["Predict ", strong(store.name(positive)), " when score ≥"];
  return slider?.rule === "top" ? "Abstain when top score <" : "Predict a label when its score ≥";
}

function effect(store: Context): string {
  const frame = store.frame.value;
  const { positive, slider } = store.scene.value;
  const ties = frame.stops.ties[frame.stop];
  const rate = (name: string) => valueText(store, store.metric(name), null);
  const flagged = frame.value("flagged", positive ?? 0);
  const found = store.exact.value?.found;
  const parts = [
    positive !== null &&
      `${format.count(flagged)} flagged (${format.percent(flagged / frame.value("n"))})`,
    slider?.rule === "top" &&
      `coverage ${format.percent(frame.value("coverage"))}, with accuracy ${rate("covered_accuracy")}`,
    ties > 0 && `${format.plural(ties, "row ties", "rows tie")} at this score`,
    found && Number(found.threshold) === frame.threshold && found.goal,
  ];
  return parts.filter(Boolean).join(" · ");
}

function thresholdField(store: Context): HTMLElement {
  const current = () => format.threshold(Number(store.settings.threshold.value));
  const commit = () => {
    const typed = parseNumber(field.value);
    if (Number.isNaN(typed)) {
      store.message.value = `“${field.value}” is not a threshold. Type a number such as 0.25.`;
    } else if (store.hasPython || store.frameAt(typed)) {
      store.setThreshold(typed);
    } else {
      store.setThreshold(store.stops.value.nearest(typed).threshold);
      store.message.value = `Counting at ${typed} needs Python. This is the nearest threshold that the page holds.`;
    }
    field.value = current();
  };
  const field = h("input", {
    class: "cmw-threshold",
    "aria-label": "Threshold value",
    inputmode: "decimal",
    title: current,
    onchange: commit,
    // As wide as the longest stop, so that no digit hides and a drag moves nothing.
    style() {
      const lengths = Array.from(
        store.stops.value.thresholds,
        (each) => format.threshold(each).length,
      );
      return `width:${Math.max(5, current().length, ...lengths)}ch`;
    },
  });
  watch(() => {
    field.value = current();
  });
  return field;
}

function controls(store: Context): Child {
  const { positive, positiveChoices, slider, multilabel } = store.scene.value;
  const { rule, axes } = slider as Slider;
  const isLogit = () => scoreAxis(store).name === "logit";
  const target = positive === null ? "top score" : named(store.name(positive));
  return [
    store.hasPython &&
      (rule === "top" || rule === "class") &&
      menu("Threshold on", withCaret(span("cmw-clip", "Threshold on: ", target)), (own) => [
        action(
          own,
          "Top score",
          () => store.set({ pos_label: null }),
          () => positive === null,
        ),
        heading("One class’s score"),
        classList(store, [...unpack(positiveChoices)], (code) =>
          action(
            own,
            named(store.name(code)),
            () => store.set({ pos_label: code }),
            () => code === positive,
          ),
        ),
      ]),
    store.hasPython &&
      !multilabel &&
      menu("Find threshold", withCaret("Find threshold"), (own) => findForm(store, own)),
    axes.logit &&
      button(
        () => `Axis: ${scoreAxis(store).name}`,
        () => store.set({ score_axis: isLogit() ? "linear" : "logit" }),
        {
          title: "A logit axis spreads out scores near 0 and 1",
          "data-key": "axis",
        },
      ),
  ];
}
