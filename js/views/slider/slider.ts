import { computed } from "@preact/signals-core";
import { entryField, named, parseNumber, strong } from "../../ui/controls";
import { type Child, div, redraw, span, when } from "../../ui/dom";
import * as format from "../../ui/format";
import { action, heading, type Menu, menu, withCaret } from "../../ui/popover";
import type { Context } from "../context";
import { classList } from "../features/classes";
import { searchForm } from "../features/search";
import { valueText } from "../values";
import { isPooled, unit } from "../words";
import { scoredClasses, thresholded } from "./rule";
import { track } from "./track";

export function slider(store: Context): HTMLElement {
  return div(
    "cmw-slider",
    div(
      "cmw-rule-line",
      redraw(span("cmw-rule-words"), () => ruleWords(store)),
      thresholdField(store),
      div(
        "cmw-note cmw-effect",
        div("cmw-clip", () => effect(store)),
        div("cmw-clip", () => sideEffect(store)),
      ),
      store.hasPython && controls(store),
    ),
    track(store),
  );
}

function ruleWords(store: Context): Child {
  const code = thresholded(store);
  if (code === null) return "Abstain below";
  const hasOwn = Object.keys(store.labels.value?.ownThresholds ?? {}).length > 0;
  const pooled = hasOwn ? "any other label" : "a label";
  return [
    "Predict",
    span("cmw-clip", strong(isPooled(store) ? pooled : store.name(code))),
    "when score ≥",
  ];
}

function effect(store: Context): string {
  const [frame, code] = [store.frame.value, thresholded(store)];
  if (code === null) return `coverage ${format.percent(frame.value("coverage"))}`;
  return `${format.count(frame.value("flagged", code))} flagged`;
}

function sideEffect(store: Context): string {
  const [frame, code] = [store.frame.value, thresholded(store)];
  if (code === null) return `accuracy ${valueText(store, store.metric("covered_accuracy"), null)}`;
  const ties = frame.stops.ties[frame.stop];
  const share = format.percent(frame.value("flagged", code) / frame.value("n"));
  if (!ties) return `${share} of ${unit(store)}s`;
  return `${share} · ${format.plural(ties, `${unit(store)} ties`, `${unit(store)}s tie`)}`;
}

/** The width of a digit, in ems. */
const DIGIT = 0.64;

/** Long thresholds are rare, and are set smaller. */
const widthFor = (length: number) =>
  Math.ceil(DIGIT * Math.max(Math.min(length, 6) * 13, length * 9.5));

function thresholdField(store: Context): HTMLElement {
  const current = () => format.threshold(Number(store.settings.threshold.value));
  const enter = (text: string) => {
    const typed = parseNumber(text);
    if (Number.isNaN(typed)) {
      store.message.value = `“${text}” is not a threshold. Type a number such as 0.25.`;
    } else if (store.hasPython || store.frameAt(typed)) {
      store.setThreshold(typed);
    } else {
      store.setThreshold(store.stops.value.nearest(typed).threshold);
      store.message.value = `Counting at ${typed} needs Python. This is the nearest threshold that the page holds.`;
    }
  };
  // As wide as the longest stop, so that no digit hides and a drag moves nothing.
  const longest = computed(() =>
    Math.max(
      4,
      ...Array.from(store.stops.value.thresholds, (each) => format.threshold(each).length),
    ),
  );
  return entryField(current, enter, {
    class: "cmw-threshold",
    "aria-label": "Threshold value",
    style() {
      const room = Math.max(widthFor(longest.value), widthFor(current().length));
      return `width:${room}px;font-size:${Math.min(13, room / current().length / DIGIT)}px`;
    },
  });
}

function ruleMenu(store: Context): Child {
  const choice = (own: Menu, label: Child, code: number | null) =>
    action(
      own,
      label,
      () => store.set({ pos_label: code }),
      () => code === thresholded(store),
    );
  const title = () =>
    store.room.left.value > 500 && thresholded(store) === null ? "Rule: top score" : "Rule";
  return menu("Rule", withCaret(title), (own) => [
    heading("Threshold on"),
    choice(own, "Top score", null),
    heading("One class’s score"),
    classList(store, scoredClasses(store), (code) => choice(own, named(store.name(code)), code)),
  ]);
}

const controls = (store: Context): Child => [
  when(
    () => scoredClasses(store).length,
    () => ruleMenu(store),
  ),
  menu("Find threshold", withCaret("Find"), (own) => searchForm(store, own), {
    "aria-label": "Find threshold",
  }),
];
