import { signal } from "@preact/signals-core";
import { put } from "../../scope";
import { NO_ANSWER, overdue } from "../../state/remote";
import { button, parseNumber, select, textField, troubleLine } from "../../ui/controls";
import { type Child, div, h, show, when } from "../../ui/dom";
import type { Menu } from "../../ui/popover";
import type { Metric } from "../../wire";
import type { Context } from "../context";
import { isUndecided, onceDecided, question } from "../questions";
import { thresholded } from "../slider/rule";

// Last time's goal is still there when the form opens again.
const forms = new WeakMap<Context, Map<boolean, Form>>();

const NEEDS_SHARE = "Confidence is for limits on a share of rows, such as recall or precision.";

const asPercent = (share: number) => `${Number((share * 100).toPrecision(12))}%`;

const blankLimit = (metric: string, side = "at_least") => ({ metric, side, text: signal("") });

const blankForm = (isTop: boolean) => ({
  goal: signal(isTop ? "coverage" : "f1"),
  beta: signal("2"),
  limits: isTop
    ? [blankLimit("covered_accuracy")]
    : [blankLimit("recall"), blankLimit("flagged", "at_most")],
  isConfident: signal(false),
});
type Form = ReturnType<typeof blankForm>;

/** The limits as numbers, by side and metric. Throws what to tell the user. */
function readLimits(store: Context, form: Form) {
  const limits: Record<string, Record<string, number>> = { at_least: {}, at_most: {} };
  const given = form.limits.filter(({ text }) => text.value.trim());
  for (const { metric: name, side, text } of given) {
    const { title, isAmount, isBounded, isShare } = store.metric(name);
    let value = parseNumber(text.value);
    if (!Number.isFinite(value)) throw new Error(`“${text.value}” is not a number.`);
    if (isAmount && text.value.includes("%")) {
      if (name === "cost") throw new Error("A limit on cost is an amount, not a percentage.");
      value = Number((value * store.frame.value.value("n")).toPrecision(14));
    } else if (isAmount && name !== "cost" && store.scene.value.isWhole && value > 0 && value < 1) {
      throw new Error(`${title} counts rows. For a share of all rows, write ${asPercent(value)}.`);
    }
    if (value > 1 && isBounded)
      throw new Error(`${title} is at most 1. Did you mean ${Number.parseFloat(text.value)}%?`);
    if (form.isConfident.value && !isShare && !isAmount) throw new Error(NEEDS_SHARE);
    const tighter = side === "at_least" ? Math.max : Math.min;
    limits[side][name] = tighter(value, limits[side][name] ?? value);
  }
  if (form.isConfident.value && !given.some(({ metric }) => store.metric(metric).isShare))
    throw new Error(NEEDS_SHARE);
  return limits;
}

function readGoal({ goal, beta }: Form): string {
  if (goal.value !== "f") return goal.value;
  const weight = parseNumber(beta.value);
  if (weight > 0 && Number.isFinite(weight)) return `f${weight}`;
  throw new Error("Beta is a number above 0: how many times recall matters more than precision.");
}

/** Asks Python for the best threshold, which it searches over every distinct score. */
export const searchForm = (store: Context, menu: Menu): Child =>
  thresholded(store) === null
    ? goalForm(store, menu)
    : onceDecided(store, "pos_label", () => goalForm(store, menu));

function goalForm(store: Context, menu: Menu): Child {
  const isTop = thresholded(store) === null;
  // Averages and ordinal kappas say little that is new about two classes.
  const isSpare = (name: string) =>
    /^(n|support|prevalence|baseline_accuracy)$/.test(name) ||
    (store.size.value === 2 &&
      /^(micro|weighted|linear|quadratic|cover|abstained|macro_(?!f1))/.test(name));
  const usable = store.scene.value.metrics.filter(
    ({ name, sentence, perClass }) => sentence && !(isTop && perClass) && !isSpare(name),
  );
  const options = (metrics: Metric[]) =>
    metrics.map(({ name, title }): [string, string] => [name, title]);
  const goals = options(
    usable.filter(({ better, isAmount, name }) => better && (!isAmount || name === "cost")),
  );
  if (!isTop) goals.splice(goals.findIndex(([name]) => name === "f1") + 1, 0, ["f", "F-beta"]);
  const isOffered = ({ goal, limits }: Form) =>
    goals.some(([name]) => name === goal.peek()) &&
    limits.every(({ metric }) => usable.some(({ name }) => name === metric));
  const kept = forms.get(store) ?? new Map<boolean, Form>();
  const last = kept.get(isTop);
  const form = last && isOffered(last) ? last : blankForm(isTop);
  forms.set(store, kept.set(isTop, form));
  const [problem, isSearching] = [signal(""), signal(false)];
  const isLate = overdue(() => isSearching.value);

  const awaitsWeights = () => form.isConfident.value && isUndecided(store, "weight_kind");
  const onsubmit = async (event: Event) => {
    event.preventDefault();
    if (awaitsWeights()) return;
    [problem.value, isSearching.value] = ["", true];
    try {
      const [metric, limits] = [readGoal(form), readLimits(store, form)];
      await store.link.ask({
        ask: "search",
        with: { metric, limits, confident: form.isConfident.value },
      });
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
      select("Goal", goals, form.goal.peek(), (goal) => put(form.goal, goal)),
      show(() => form.goal.value === "f" && textField("Beta", form.beta, { size: 3 })),
    ),
    form.limits.map((limit, place) =>
      div(
        "cmw-line",
        h("span", {}, place ? "and" : "with"),
        select(`Limit ${place + 1} metric`, options(usable), limit.metric, (metric) =>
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
      div("cmw-note", "To find the lowest cost, first set costs in the ⋯ menu."),
    button("Find", () => {}, {
      type: "submit",
      class: "cmw-button cmw-primary",
      "aria-disabled": awaitsWeights,
    }),
  );
}
