// Measuring change: from another model, or from a pinned threshold.

import { signal } from "@preact/signals-core";
import { isBand, ownCount } from "../../state/policy";
import { remote } from "../../state/remote";
import { isSame } from "../../state/same";
import {
  answered,
  button,
  link,
  named,
  scrolling,
  searchField,
  select,
  strong,
} from "../../ui/controls";
import { type Child, div, h, redraw, show, span, when } from "../../ui/dom";
import * as format from "../../ui/format";
import { action, type Menu, menu, withCaret } from "../../ui/popover";
import type { Level, Settings } from "../../wire";
import type { Context } from "../context";
import { explaining } from "../explain";
import { isUndecided, onceDecided } from "../questions";
import { levelText, policyName } from "../slider/words";
import { aside, valueText, write } from "../values";

const MOST_UNSEARCHED = 12;

/** Which model is shown, where there are several. */
export function modelMenu(store: Context): Child {
  const list = (own: Menu) => {
    const { models } = store.scene.value;
    const search = signal("");
    const item = (name: string, place: number) =>
      name.toLowerCase().includes(search.value.trim().toLowerCase()) &&
      action(
        own,
        named(name),
        () => store.set({ model_name: place }),
        () => store.settings.model_name.value === place,
      );
    return [
      models.length > MOST_UNSEARCHED && searchField(search),
      redraw(div("cmw-list"), () => models.map(item)),
    ];
  };
  const name = () => store.scene.value.models[store.settings.model_name.value ?? 0] ?? "";
  const label = () => span("cmw-clip", strong(name));
  return when(
    () => store.scene.value.models.length > 1,
    () =>
      store.hasPython
        ? menu("Model", withCaret(label()), list, {
            class: "cmw-button cmw-model",
            "aria-label": () => `Model: ${name()}`,
          })
        : span("cmw-button cmw-model", label()),
  );
}

/** A comparison runs forwards: from a model to one that was given after it. */
export function openingComparison(store: Context): Partial<Settings> {
  const shown = store.settings.model_name.value;
  if (!store.hasPython || store.settings.compare_to.value !== null) return {};
  return shown ? { compare_to: shown - 1 } : { model_name: 1, compare_to: 0 };
}

const canPin = (store: Context) =>
  store.scene.value.slider && (store.hasPython || store.settings.compare_to.value === null);

const pin = (store: Context, threshold: Level) => () => store.set({ pinned_threshold: threshold });

function previous(store: Context): Level | null {
  const threshold = store.previousThreshold.value;
  return isSame(threshold, store.frame.value.policy.threshold) ? null : threshold;
}

export function pinItems(store: Context, own: Menu): Child {
  const [before, { policy }] = [previous(store), store.frame.value];
  const name = ownCount(policy)
    ? "the shared threshold"
    : `this ${isBand(policy) ? "band" : "threshold"}`;
  return (
    canPin(store) && [
      action(own, `Pin ${name}`, pin(store, policy.threshold)),
      before !== null &&
        action(own, `Pin the previous one, ${levelText(before)}`, pin(store, before)),
    ]
  );
}

/** After a move of the threshold, offers to show what the move changed. */
export function pinLink(store: Context): Child {
  const before = () => store.previousThreshold.value as Level;
  return when(
    () => canPin(store) && !store.reference.value && store.previousThreshold.value !== null,
    () =>
      link(
        () => `Show the change from ${levelText(before())}`,
        () => pin(store, before())(),
      ),
  );
}

/** The overall metrics of both models, side by side. */
function sideBySide(store: Context): Child {
  const { models, basis, positive, costs } = store.scene.value;
  const ofClass = positive === null ? [] : ["precision", "recall", "f1"];
  const names = [...ofClass, "accuracy", "balanced_accuracy", "macro_f1", "mcc"];
  const row = (name: string) => {
    const metric = store.metric(name);
    const code = metric.perClass ? positive : null;
    return h(
      "tr",
      {},
      h("th", { scope: "row", ...explaining(store, metric, code) }, metric.title),
      h("td", {}, () => write(metric)(store.reference.value?.value(name, code ?? 0) ?? Number.NaN)),
      h("td", {}, () => valueText(store, metric, code)),
      h("td", {}, aside(store, metric, code)),
    );
  };
  const titles = ["Metric", models[basis.compare_to ?? 0], models[basis.model_name ?? 0], "Change"];
  const head = titles.map((title) => h("th", { scope: "col" }, div("cmw-clip", named(title))));
  return scrolling(
    "Both models",
    h(
      "table",
      { class: "cmw-both" },
      h("thead", {}, h("tr", {}, head)),
      h("tbody", {}, [...names, ...(costs ? ["cost"] : [])].map(row)),
    ),
  );
}

export function compareTab(store: Context): Child {
  const rival = () => store.scene.value.basis.compare_to ?? null;
  const changes = remote(store.link, () => {
    const settings = { ...store.atThreshold(), focus_labels: store.settings.focus_labels.value };
    return rival() === null || isUndecided(store, "weight_kind")
      ? null
      : { ask: "changes", settings };
  });
  const controls = () => {
    const { models, basis } = store.scene.value;
    const others = [...models.entries()].filter(([place]) => place !== basis.model_name);
    const policy = store.exact.value?.rivalPolicy;
    return [
      "From",
      store.hasPython
        ? select<number | null>(
            "Compare with",
            [[null, "Choose a model"], ...others],
            rival(),
            (compare_to) => store.set({ compare_to }),
          )
        : strong(models[rival() ?? 0]),
      policy && span("cmw-note", `(${policyName(policy)})`),
      span("cmw-clip", "to ", strong(models[basis.model_name ?? 0])),
    ];
  };
  const result = () => {
    const answer = changes.answer.value;
    if (!answer) return null;
    const { fixed, broke, p } = answer;
    const list = (which: "fixed" | "broke", title: string) => {
      const open = () => {
        store.change.value = which;
        store.set({ tab: "rows", selected_cell: null, selected_class: null });
      };
      const rows = answer[`${which}Rows`] ?? answer[which];
      return button(
        [
          span("", title),
          h("b", {}, format.plural(rows, "row")),
          rows !== answer[which] && span("", `weighing ${format.count(answer[which])}`),
        ],
        open,
        { class: `cmw-changed cmw-${which}`, disabled: !store.hasPython, "data-key": which },
      );
    };
    const verdict =
      p < 0.05
        ? `it is ${fixed > broke ? "more" : "less"} accurate, by more than chance would give`
        : "chance alone could give this difference";
    return [
      div("cmw-changes", list("fixed", "Fixed"), list("broke", "Broke")),
      div("", `McNemar’s exact p ${p < 0.001 ? "< 0.001" : `= ${format.rate(p)}`}: ${verdict}.`),
    ];
  };
  return [
    div("cmw-line", show(controls)),
    div(
      "cmw-verdict",
      onceDecided(store, "weight_kind", () => answered(changes, show(result))),
    ),
    show(() => rival() !== null && sideBySide(store)),
  ];
}
