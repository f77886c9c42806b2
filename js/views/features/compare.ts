// Measuring change: from another model, or from a pinned threshold.

import { computed, signal } from "@preact/signals-core";
import { isBand, ownCount } from "../../state/policy";
import { type Remote, remote } from "../../state/remote";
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
import type { Answers, Level, Metric, Num, Settings } from "../../wire";
import type { Context } from "../context";
import { explaining } from "../explain";
import { isUndecided, onceDecided } from "../questions";
import { levelText, policyName } from "../slider/words";
import { aside, valueText, write } from "../values";
import { isPooled } from "../words";
import { judged } from "./multilabel";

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

const chance = (p: number) => (p < 0.001 ? "p < 0.001" : `p = ${format.rate(p)}`);
const signed = (value: Num) => format.change(Number(value), format.rate);

/** The overall metrics of both models, side by side, and how sure each change is. */
function sideBySide(store: Context, tests: Remote<Answers["differences"]>): Child {
  const { models, basis, positive, costs, unit } = store.scene.value;
  const ofClass = positive === null ? [] : ["precision", "recall", "f1"];
  const overall = unit.leading.includes("mcc")
    ? ["accuracy", "balanced_accuracy", "macro_f1", "mcc"]
    : unit.leading.filter((name) => name !== "n");
  const tested = (name: string) => {
    const test = () => tests.answer.value?.[name];
    const words = () => {
      const [low, high] = test()?.change.slice(1) ?? [];
      return Number.isFinite(Number(low))
        ? `${signed(low)} to ${signed(high)}, ${chance(Number(test()?.p))}`
        : "";
    };
    return h(
      "span",
      { class: "cmw-aside", "data-tone": () => !tests.isCurrent.value && "stale" },
      words,
    );
  };
  const row = (metric: Metric) => {
    const [{ name }, code] = [metric, metric.perClass ? positive : null];
    return h(
      "tr",
      {},
      h("th", { scope: "row", ...explaining(store, metric, code) }, metric.title),
      h("td", {}, () => write(metric)(store.reference.value?.value(name, code ?? 0) ?? Number.NaN)),
      h("td", {}, () => valueText(store, metric, code)),
      h("td", {}, aside(store, metric, code), tested(name)),
    );
  };
  const auc = () => {
    const { roc_auc, mAP } = tests.answer.value ?? {};
    const test = roc_auc ?? mAP;
    return (
      test &&
      h(
        "tr",
        {},
        h("th", { scope: "row" }, mAP ? "mAP" : "ROC AUC"),
        test.values.map((value) => h("td", {}, format.rate(Number(value)))),
        h("td", {}, span("cmw-aside", signed(test.change[0])), roc_auc && tested("roc_auc")),
      )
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
      h("tbody", {}, store.offered([...ofClass, ...overall, ...(costs ? ["cost"] : [])]).map(row)),
      redraw(h("tbody"), auc),
    ),
  );
}

export function compareTab(store: Context): Child {
  const rival = () => store.scene.value.basis.compare_to ?? null;
  const canTest = () => rival() !== null && !isUndecided(store, "weight_kind");
  const hasChanges = computed(() => store.link.state.value.hasChanges);
  const changes = remote(store.link, () => {
    const settings = { ...store.atThreshold(), focus_labels: store.settings.focus_labels.value };
    return canTest() && hasChanges.value ? { ask: "changes", settings } : null;
  });
  const tests = remote(store.link, () =>
    canTest() ? { ask: "differences", settings: store.atThreshold() } : null,
  );
  const withoutRows = () => {
    const { apart } = store.link.state.value;
    if (rival() === null) return "";
    return apart
      ? `Changes are in rates, and nothing is fixed or broken. The models are taken as independent, since ${apart}.`
      : `The tests compare the same ${store.scene.value.unit.holder}s under both models.`;
  };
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
        store.set({ row_filter: which, tab: "rows", selected_cell: null, selected_class: null });
      };
      const rows = answer[`${which}Rows`] ?? answer[which];
      return button(
        [
          span("", title),
          h("b", {}, format.plural(rows, "row")),
          rows !== answer[which] && span("", `weighing ${format.count(answer[which])}`),
        ],
        open,
        {
          class: `cmw-changed cmw-${which}`,
          disabled: !store.hasPython || isPooled(store),
          "data-key": which,
        },
      );
    };
    const verdict =
      p < 0.05
        ? `it is ${fixed > broke ? "more" : "less"} accurate, by more than chance would give`
        : "chance alone could give this difference";
    return [
      div("cmw-changes", list("fixed", "Fixed"), list("broke", "Broke")),
      div(
        "",
        isPooled(store) && "A row is right when all its labels are. ",
        `${store.scene.value.isClustered ? "By clusters, McNemar’s" : "McNemar’s exact"} ${chance(p)}: ${verdict}.`,
      ),
    ];
  };
  return [
    div("cmw-line", show(controls)),
    div(
      "cmw-tested",
      onceDecided(store, "weight_kind", () =>
        show(() =>
          hasChanges.value
            ? answered(changes, show(result))
            : answered(tests, div("cmw-note", withoutRows)),
        ),
      ),
    ),
    show(() => rival() !== null && sideBySide(judged(store), tests)),
  ];
}
