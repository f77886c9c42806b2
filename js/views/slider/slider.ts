import { computed } from "@preact/signals-core";
import type { Handle } from "../../state/handles";
import { link, strong } from "../../ui/controls";
import { type Child, div, redraw, show, span, when } from "../../ui/dom";
import * as format from "../../ui/format";
import { menu, withCaret } from "../../ui/popover";
import type { Context } from "../context";
import { searchForm } from "../features/search";
import { valueText } from "../values";
import { counted, isPooled, unit, units } from "../words";
import { thresholdField } from "./field";
import { thresholded } from "./rule";
import { hasRuleMenu, ruleMenu } from "./rule-menu";
import { track } from "./track";

export function slider(store: Context): HTMLElement {
  return div(
    "cmw-slider",
    div(
      "cmw-rule-line",
      show(() => (store.isBand.value ? bandLine(store) : thresholdLine(store))),
      store.hasPython && controls(store),
    ),
    track(store),
  );
}

const thresholdLine = (store: Context): Child => [
  redraw(span("cmw-rule-words"), () => ruleWords(store)),
  thresholdField(store, () => store.handledClass.value ?? "high"),
  div(
    "cmw-note cmw-effect",
    div("cmw-clip", () => effect(store)),
    redraw(div("cmw-clip"), () => resetLink(store) || (() => sideEffect(store))),
  ),
];

function bandLine(store: Context): Child {
  const { positive, slider } = store.scene.value;
  const end = (code: number | null | undefined, word: string, handle: Handle) => [
    span("cmw-rule-words cmw-end", span("cmw-clip", strong(store.name(code ?? 0))), word),
    thresholdField(store, () => handle),
  ];
  return [end(slider?.negative, "below", "low"), end(positive, "from", "high"), div("cmw-grow")];
}

function resetLink(store: Context): Child {
  const code = store.handledClass.value;
  const reset = () => store.set({ thresholds: { [String(code)]: null } });
  const hasOwn = computed(() => String(code) in store.policy.value.thresholds);
  return hasOwn.value && link("Reset", reset, { title: "Back to the shared threshold" });
}

function ruleWords(store: Context): Child {
  const [code, own] = [thresholded(store), store.handledClass.value];
  if (store.hasBackground.value) {
    const rest = store.hasOwnThresholds.value ? "the rest" : units(store);
    return ["Keep", span("cmw-clip", own === null ? rest : strong(store.name(own))), "from"];
  }
  if (own !== null) return ["Predict", span("cmw-clip", strong(store.name(own))), "from"];
  if (code === null && store.hasOwnThresholds.value) return "The rest abstain below";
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
  const [frame, code] = [store.frame.value, store.handledClass.value ?? thresholded(store)];
  if (store.hasBackground.value) {
    const codes = code === null ? store.order.value : [code];
    return counted(
      store,
      codes.reduce((total, each) => total + frame.value("flagged", each), 0),
    );
  }
  if (code === null) return `coverage ${format.percent(frame.value("coverage"))}`;
  return `${format.count(frame.value("flagged", code))} flagged`;
}

function sideEffect(store: Context): string {
  if (store.handledClass.value !== null) return "shared threshold";
  const [frame, code] = [store.frame.value, thresholded(store)];
  if (store.hasBackground.value) return "are kept";
  if (code === null) return `accuracy ${valueText(store, store.metric("covered_accuracy"), null)}`;
  const ties = frame.stops.ties[frame.stop];
  const share = format.percent(frame.value("flagged", code) / frame.value("n"));
  if (!ties) return `${share} of ${units(store)}`;
  return `${share} · ${format.plural(ties, `${unit(store)} ties`, `${unit(store)}s tie`)}`;
}

const controls = (store: Context): Child => [
  when(
    () => hasRuleMenu(store),
    () => ruleMenu(store),
  ),
  menu("Find threshold", withCaret("Find"), (own) => searchForm(store, own), {
    "aria-label": "Find threshold",
  }),
];
