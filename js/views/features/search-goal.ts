// What the Find form holds, and what it means.

import { signal } from "@preact/signals-core";
import { parseNumber } from "../../ui/controls";
import type { Goal, Metric } from "../../wire";
import type { Context } from "../context";
import { thresholded } from "../slider/rule";
import { units } from "../words";

/** What is searched for: one class's threshold, the top score's, a band, or one for each class. */
export type Kind = "class" | "top" | "band" | "each";
/** A metric's name, with a class's code after a colon where it is for one end of a band. */
export type Option = [key: string, title: string];

const NEEDS_SHARE = "Confidence is for limits on a share, such as recall or precision.";
const OF_BOTH_ENDS = ["coverage", "abstained", "covered_accuracy", "accuracy", "cost"];

const asPercent = (share: number) => `${Number((share * 100).toPrecision(12))}%`;

const limit = (metric: string, side = "at_least") => ({ metric, side, text: signal("") });

export function blankForm(store: Context, kind: Kind) {
  const { positive, slider } = store.scene.value;
  const limits = {
    class: [limit("recall"), limit("flagged", "at_most")],
    top: [limit("covered_accuracy")],
    band: [
      limit(`precision:${slider?.negative}`),
      limit(`precision:${positive}`),
      limit("abstained", "at_most"),
    ],
    each: [limit("precision"), limit("recall")],
  }[kind];
  const goal = signal(kind === "top" || kind === "band" ? "coverage" : "f1");
  return { goal, beta: signal("2"), limits, isConfident: signal(false) };
}
export type Form = ReturnType<typeof blankForm>;

export function kindsOf(store: Context): Kind[] {
  if (store.isBand.value) return ["band"];
  if (store.hasBackground.value) return ["class", "each"];
  if (thresholded(store) === null) return ["top", "each"];
  return store.scene.value.multilabel ? ["class", "each"] : ["class"];
}

export function optionsOf(store: Context, kind: Kind): { goals: Option[]; limits: Option[] } {
  const { metrics, positive, slider } = store.scene.value;
  // Averages and ordinal kappas say little that is new about two classes.
  const isSpare = (name: string) =>
    /^(n|support|prevalence|baseline_accuracy)$/.test(name) ||
    // There, a class's metric stands for all classes together.
    (store.hasBackground.value && name.startsWith("micro")) ||
    (store.size.value === 2 &&
      /^(micro|weighted|linear|quadratic|cover|abstained|macro_(?!f1))/.test(name));
  const fits = ({ name, perClass }: Metric) =>
    kind === "band"
      ? OF_BOTH_ENDS.includes(name)
      : !isSpare(name) && (kind === "class" || perClass === (kind === "each"));
  const usable = metrics.filter((each) => each.sentence && fits(each));
  const option = ({ name, title }: Metric): Option => [
    name,
    kind === "band" && name === "abstained" ? "To review" : title,
  ];
  const goals = usable
    .filter(({ better, isAmount, name }) => better && (!isAmount || name === "cost"))
    .map(option);
  const f1 = goals.findIndex(([name]) => name === "f1");
  if (f1 >= 0) goals.splice(f1 + 1, 0, ["f", "F-beta"]);
  const ofEnd = (code?: number | null) =>
    store
      .offered(["precision", "recall", "fp"])
      .map(({ name, title }): Option => [`${name}:${code}`, `${title} · ${store.name(code ?? 0)}`]);
  const ends = kind === "band" ? [slider?.negative, positive].flatMap(ofEnd) : [];
  return { goals, limits: [...ends, ...usable.map(option)] };
}

function readLimit(store: Context, metric: Metric, text: string): number {
  const { name, title, isAmount, isBounded } = metric;
  const value = parseNumber(text);
  if (!Number.isFinite(value)) throw new Error(`“${text}” is not a number.`);
  if (isAmount && text.includes("%")) {
    if (name === "cost") throw new Error("A limit on cost is an amount, not a percentage.");
    return Number((value * store.frame.value.value("n")).toPrecision(14));
  }
  if (isAmount && name !== "cost" && store.scene.value.isWhole && value > 0 && value < 1)
    throw new Error(
      `${title} counts ${units(store)}. For a share of all ${units(store)}, write ${asPercent(value)}.`,
    );
  if (value > 1 && isBounded)
    throw new Error(`${title} is at most 1. Did you mean ${Number.parseFloat(text)}%?`);
  return value;
}

function readMetric({ goal, beta }: Form): string {
  if (goal.value !== "f") return goal.value;
  const weight = parseNumber(beta.value);
  if (weight > 0 && Number.isFinite(weight)) return `f${weight}`;
  throw new Error("Beta is a number above 0: how many times recall matters more than precision.");
}

/** Throws what to tell the user. */
export function readGoal(store: Context, form: Form): Goal {
  const limits: Record<string, Record<string, unknown>> = { at_least: {}, at_most: {} };
  const [metric, confident] = [readMetric(form), form.isConfident.value];
  let hasShare = false;
  for (const { metric: key, side, text } of form.limits.filter(({ text }) => text.value.trim())) {
    const [name, code] = key.split(":");
    const { isShare, isAmount } = store.metric(name);
    const value = readLimit(store, store.metric(name), text.value);
    if (confident && !isShare && !isAmount) throw new Error(NEEDS_SHARE);
    hasShare ||= isShare;
    if (code) limits[side][name] ??= {};
    const held = (code ? limits[side][name] : limits[side]) as Record<string, number>;
    const tighter = side === "at_least" ? Math.max : Math.min;
    held[code ?? name] = tighter(value, held[code ?? name] ?? value);
  }
  if (confident && !hasShare) throw new Error(NEEDS_SHARE);
  return { metric, limits: limits as Goal["limits"], confident };
}
