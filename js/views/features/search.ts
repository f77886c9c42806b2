import { signal } from "@preact/signals-core";
import { put } from "../../scope";
import { NO_ANSWER, overdue } from "../../state/remote";
import { button, segments, select, textField, troubleLine } from "../../ui/controls";
import { type Child, div, h, show, when } from "../../ui/dom";
import type { Menu } from "../../ui/popover";
import type { Context } from "../context";
import { isUndecided, onceDecided, question } from "../questions";
import {
  blankForm,
  type Form,
  type Kind,
  kindsOf,
  type Option,
  optionsOf,
  readGoal,
} from "./search-goal";

// Last time's goal is still there when the form opens again.
const forms = new WeakMap<Context, Map<Kind, Form>>();

const COMMANDS = {
  class: "search",
  top: "search",
  band: "search_band",
  each: "search_each",
} as const;

/** Asks Python for the best policy, which it searches over every distinct score. */
export function searchForm(store: Context, menu: Menu): Child {
  const kinds = kindsOf(store);
  if (kinds.length === 1)
    return onceDecided(store, "pos_label", () => goalForm(store, menu, kinds[0]));
  const hasOwn = Object.keys(store.labels.peek()?.ownThresholds ?? store.policy.peek().thresholds);
  const isOfClasses = hasOwn.length > 0 || store.handledClass.peek() !== null;
  const kind = signal(kinds[Number(isOfClasses)]);
  const titles = ["One threshold", `One per ${store.scene.value.multilabel ? "label" : "class"}`];
  const choices = kinds.map((each, place): [Kind, string] => [each, titles[place]]);
  return [
    div(
      "cmw-form",
      segments(
        "Search for",
        choices,
        () => kind.value,
        (each) => put(kind, each),
      ),
    ),
    show(() => goalForm(store, menu, kind.value)),
  ];
}

function goalForm(store: Context, menu: Menu, kind: Kind): Child {
  const options = optionsOf(store, kind);
  const has = (offered: Option[], key: string) => offered.some(([each]) => each === key);
  const isOffered = ({ goal, limits }: Form) =>
    has(options.goals, goal.peek()) && limits.every(({ metric }) => has(options.limits, metric));
  const kept = forms.get(store) ?? new Map<Kind, Form>();
  const last = kept.get(kind);
  const form = last && isOffered(last) ? last : blankForm(store, kind);
  forms.set(store, kept.set(kind, form));
  const [problem, isSearching] = [signal(""), signal(false)];
  const isLate = overdue(() => isSearching.value);

  const awaitsWeights = () => form.isConfident.value && isUndecided(store, "weight_kind");
  const onsubmit = async (event: Event) => {
    event.preventDefault();
    if (awaitsWeights()) return;
    [problem.value, isSearching.value] = ["", true];
    try {
      await store.link.ask({ ask: COMMANDS[kind], with: readGoal(store, form) });
      menu.close();
    } catch (error) {
      problem.value = (error as Error).message;
    }
    isSearching.value = false;
  };
  const sides: [string, string][] = [
    ["at_least", "≥"],
    ["at_most", "≤"],
  ];
  return h(
    "form",
    { class: "cmw-form", onsubmit },
    div(
      "cmw-line",
      h("span", {}, "Best"),
      select("Goal", options.goals, form.goal.peek(), (goal) => put(form.goal, goal)),
      show(() => form.goal.value === "f" && textField("Beta", form.beta, { size: 3 })),
    ),
    form.limits.map((limit, place) =>
      div(
        "cmw-line",
        h("span", {}, place ? "and" : "with"),
        select(`Limit ${place + 1} metric`, options.limits, limit.metric, (metric) =>
          Object.assign(limit, { metric }),
        ),
        select(`Limit ${place + 1} side`, sides, limit.side, (side) =>
          Object.assign(limit, { side }),
        ),
        textField(`Limit ${place + 1}`, limit.text, {
          size: 6,
          placeholder: "any",
        }),
      ),
    ),
    h(
      "label",
      { class: "cmw-line" },
      h("input", {
        type: "checkbox",
        checked: form.isConfident.peek(),
        onchange: () => put(form.isConfident, !form.isConfident.value),
      }),
      "Meet the limits with 95% confidence",
    ),
    when(awaitsWeights, () => question(store, "weight_kind")),
    troubleLine(() => (isLate.value ? NO_ANSWER : problem.value)),
    !store.scene.value.costs &&
      kind !== "each" &&
      div("cmw-note", "To find the lowest cost, first set costs in the ⋯ menu."),
    button("Find", () => {}, {
      type: "submit",
      class: "cmw-button cmw-primary",
      "aria-disabled": awaitsWeights,
    }),
  );
}
