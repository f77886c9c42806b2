import { OWN_THRESHOLD } from "../state/stops";
import type { Store } from "../state/store";
import { type Child, h, span } from "../ui/dom";
import * as format from "../ui/format";
import type { Metric } from "../wire";

export const write = ({ name, isAmount }: Metric) =>
  name === OWN_THRESHOLD ? format.threshold : isAmount ? format.count : format.rate;

/** A figure that only Python can work out is not undefined while it waits. */
export function valueText(store: Store, metric: Metric, code: number | null): string {
  const frame = store.frame.value;
  const value = frame.value(metric.name, code ?? 0);
  return Number.isNaN(value) && frame.stops.lacks?.(metric.name) ? "…" : write(metric)(value);
}

/** What goes with a value: its change from the reference, or else its interval. */
export function aside(store: Store, metric: Metric, code: number | null): HTMLElement {
  const difference = () => {
    const [now, before] = [store.frame.value, store.reference.value].map((frame) =>
      frame?.value(metric.name, code ?? 0),
    );
    // Both were rounded, so anything past their last digit is noise.
    return Number(((now as number) - (before as number)).toFixed(metric.isAmount ? 6 : 3));
  };
  const text = () => {
    if (metric.name === OWN_THRESHOLD) return "";
    if (store.reference.value)
      return metric.isAmount && store.link.state.value.apart
        ? ""
        : format.change(difference(), write(metric));
    const bounds = store.interval(metric.name, code ?? 0);
    return bounds && !Number.isNaN(bounds[0]) ? format.interval(bounds) : "";
  };
  const tone = () => {
    if (!store.reference.value) return !store.intervals.isCurrent.value && "stale";
    const change = difference();
    return (
      Boolean(change && metric.better) &&
      (change > 0 === (metric.better === "higher") ? "better" : "worse")
    );
  };
  return h("span", { class: "cmw-aside", "data-tone": tone }, text);
}

export const hasAside = (store: Store) =>
  store.settings.show_intervals.value ||
  store.settings.pinned_threshold.value !== null ||
  store.settings.compare_to.value !== null;

export const withAside = (store: Store, metric: Metric, code: number | null): Child => [
  span("cmw-value", () => valueText(store, metric, code)),
  hasAside(store) && aside(store, metric, code),
];

/** False for a table of shares, whose classes' sizes are unknown. */
export const hasCounts = (store: Store) => !Number.isNaN(store.stops.value.series("n")[0]);

const SAME_SHARE = { true: "balanced_accuracy", pred: "macro_precision", all: "accuracy" };

/** A table of shares can be shown only over the totals that it kept. */
export const canNormalize = (store: Store, how: keyof typeof SAME_SHARE) =>
  hasCounts(store) || !Number.isNaN(store.stops.value.series(SAME_SHARE[how])[0]);
