import type { Cell, Metric } from "../wire";
import type { Store } from "./store";

export interface Confusion {
  cell: Cell;
  count: number;
}

/** The largest errors among those that `accept` lets through, without sorting them all. */
export function confusions(
  store: Store,
  most: number,
  accept?: (actual: number, predicted: number) => boolean,
): Confusion[] {
  const { stops, stop } = store.frame.value;
  const [length, size] = [stops.thresholds.length, store.size.value];
  const top: Confusion[] = [];
  let least = 0;
  for (let place = 0; place < stops.actual.length; place++) {
    const count = stops.counts[place * length + stop];
    const [actual, predicted] = [stops.actual[place], stops.predicted[place]];
    if (count <= least || actual === predicted) continue;
    if (predicted === size && !store.hasBackground.value) continue;
    if (accept && !accept(actual, predicted)) continue;
    top.splice(top.findLastIndex((each) => each.count >= count) + 1, 0, {
      cell: [actual, predicted],
      count,
    });
    if (top.length > most) top.pop();
    if (top.length === most) least = top[most - 1].count;
  }
  return top;
}

/** The codes by a number of each, lowest first. Undefined values go last. */
export function sortedBy(codes: number[], key: (code: number) => number): number[] {
  const keyed = codes.map((code) => [key(code), code]);
  const last = (value: number) => Number(Number.isNaN(value));
  keyed.sort(([one], [other]) => last(one) - last(other) || one - other || 0);
  return keyed.map(([, code]) => code);
}

/** The worst first, or the largest where a metric has no direction. */
export function worstFirst(store: Store, metric: Metric, sign = 1): number[] {
  const frame = store.frame.value;
  const direction = sign * (metric.better === "higher" ? 1 : -1);
  return sortedBy(store.order.value, (code) => direction * frame.value(metric.name, code));
}

export function mostErrorsFirst(store: Store): number[] {
  const frame = store.frame.value;
  return sortedBy(store.order.value, (code) => -frame.value("fn", code) - frame.value("fp", code));
}

/** The best matches first: the whole name, a whole word, the start of a word, and then any part. */
export function matching(store: Store, codes: number[], search: string): number[] {
  const wanted = search.trim().toLowerCase();
  if (!wanted) return codes;
  const lower = (code: number) => store.name(code).toLowerCase();
  const inWords = (text: string) => ` ${text.replace(/[^\p{L}\p{N}]+/gu, " ")} `;
  const word = inWords(wanted);
  const rank = (code: number) => {
    const words = inWords(lower(code));
    const tests = [lower(code) === wanted, words.includes(word), words.includes(word.trimEnd())];
    return [...tests, true].indexOf(true);
  };
  return sortedBy(
    codes.filter((code) => lower(code).includes(wanted)),
    rank,
  );
}
