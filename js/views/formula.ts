// A metric's formula, in words and worked out. A formula names its terms in braces:
// {tp + fp} of one class, {all tp} summed over the classes, {each recall} listed for them.

import type { Store } from "../state/store";
import * as format from "../ui/format";
import type { Metric } from "../wire";

const MOST_LISTED = 6;
const BRACES = /\{(?:(each|all) )?([^}]+)\}/g;

/** "2 tp + fp" as its factors and names. */
const termsOf = (sum: string): [factor: number, name: string][] =>
  sum.split(" + ").map((term) => {
    const words = term.split(" ");
    return [words.length > 1 ? Number(words[0]) : 1, words[words.length - 1]];
  });

export const inSentence = ({ title }: Metric) =>
  /^.[a-z ]+$/.test(title) ? title.toLowerCase() : title;

export function inSymbols(store: Store, formula: string): string {
  return formula.replace(BRACES, (_, across, sum) => {
    const terms = termsOf(sum).map(
      ([factor, name]) =>
        `${factor === 1 ? "" : factor}${across === "all" ? "Σ" : ""}${inSentence(store.metric(name))}`,
    );
    if (across === "each") return `each class’s ${terms[0]}`;
    return terms.length > 1 ? `(${terms.join(" + ")})` : terms[0];
  });
}

/** The values that a mean is taken of, with an undefined one as it is counted. */
function meanOf(store: Store, metric: Metric, term: string): string {
  const frame = store.frame.value;
  const isBalanced = metric.name === "balanced_accuracy";
  const occurs = (code: number) =>
    frame.value("support", code) + (isBalanced ? 0 : frame.value("flagged", code)) > 0;
  const values = store.order.value
    .filter(occurs)
    .map((code) => frame.value(term, code))
    .map((value) => (Number.isNaN(value) ? Number(store.scene.value.zeroDivision) : value))
    .filter((value) => !Number.isNaN(value));
  const more = values.length - MOST_LISTED;
  const listed = values.slice(0, MOST_LISTED).map(format.rate).join(", ");
  return more > 0 ? `${listed} and ${format.count(more)} more` : listed;
}

/** The formula with its numbers. A rate is written as its counts, since it arrives rounded. */
export function inNumbers(store: Store, metric: Metric, formula: string, code: number): string {
  const frame = store.frame.value;
  return formula.replace(BRACES, (_, across, sum) => {
    const terms = termsOf(sum);
    const first = store.metric(terms[0][1]);
    if (across === "each") return meanOf(store, metric, first.name);
    if (!first.isAmount && first.formula)
      return `(${inNumbers(store, first, first.formula, code)})`;
    const codes = across ? store.order.value : [first.perClass ? code : 0];
    const parts = codes.flatMap((own) =>
      terms.map(([factor, name]) => factor * frame.value(name, own)),
    );
    const total = parts.reduce((sum, part) => sum + part);
    return format.precise(first.isAmount ? total : Number(total.toPrecision(6)));
  });
}

/** The counts that a formula rests on. Those of its first term come first. */
export function countsIn(store: Store, { name, formula }: Metric): string[][] {
  if (!formula) return [[name]];
  return [...formula.matchAll(BRACES)].map(([, , sum]) =>
    termsOf(sum).flatMap(([, term]) => countsIn(store, store.metric(term)).flat()),
  );
}

/** Prices are as they were given, so that the sum comes out. */
export function costFormula(store: Store): string {
  const { costs, positive } = store.scene.value;
  const prices = Object.entries(costs?.named ?? {}).filter(([, price]) => price !== 0);
  if (positive === null) return "";
  const term = ([name, price]: (typeof prices)[number]) =>
    price === null ? `the amounts of {${name}} rows` : `${format.precise(price)} × {${name}}`;
  return prices.map(term).join(" + ").replaceAll("+ −", "− ");
}
