import { clamp } from "../../numbers";
import type { Store } from "../../state/store";
import * as format from "../../ui/format";
import type { Metric } from "../../wire";
import { hasAside } from "../values";
import { layoutOf } from "./cell";

const MOST_TABLE_LINES = 32;
export const GAP = 3;

const longest = (texts: string[], size: number) =>
  Math.max(0, ...texts.map((text) => format.textWidth(text, size)));

function countWidth(store: Store, most: number, size: number): number {
  const digits = format.count(Math.round(most)).replace(/\d/g, "0");
  const fraction = store.scene.value.isWhole || most >= 100_000 ? "" : most >= 1000 ? ".0" : ".00";
  return format.textWidth(digits + fraction, size);
}

/** The most that a cell holds at any threshold, so that a drag resizes nothing. */
function fullestCell(store: Store): number {
  const stops = store.stops.value;
  if (store.settings.focus_labels.value) return rowCount(store);
  return (stops.counts as Float64Array).reduce((most, count) => Math.max(most, count), 0);
}

const rowCount = (store: Store) => store.stops.value.series("n")[0];

export function metricWidth(store: Store, metric: Metric): number {
  const values = metric.isAmount
    ? countWidth(store, rowCount(store), 13)
    : hasAside(store)
      ? 64
      : 46;
  return Math.ceil(Math.max(values, Math.min(110, format.textWidth(metric.title, 12)))) + 12;
}

// The usual metrics give way in this order, before any that the user added.
const SPARE = ["specificity", "support", "f1", "precision", "recall"];

/** The metrics to put beside the rows, in the room that there is. */
export function fitMetrics(store: Store, room: number): Metric[] {
  let metrics = store.shownMetrics.value;
  const width = () => metrics.reduce((total, metric) => total + metricWidth(store, metric), 0);
  while (metrics.length && width() > room) {
    const spare = SPARE.map((name) => metrics.find((each) => each.name === name));
    const dropped = spare.find(Boolean) ?? metrics.at(-1);
    metrics = metrics.filter((each) => each !== dropped);
  }
  return metrics;
}

/** Sizes for a grid of elements, or null where only a canvas can show so many classes. */
export function measureTable(store: Store, room: number) {
  const { down, across } = layoutOf(store);
  if (down.length > MOST_TABLE_LINES) return null;
  const { groups, positive, costs } = store.scene.value;
  const isLarge = store.lines.value.actual.length === 2;
  const nameWidth =
    longest(down.map(store.name), 13) + (positive === null ? 12 : 28) + (groups.length ? 18 : 0);
  const hasOpenGroup = store.scene.value.basis.expanded_groups?.length;
  const names = Math.ceil(
    clamp(nameWidth, 66, room / 5) + (hasOpenGroup ? Math.min(100, room / 8) : 0),
  );
  const fontSize = isLarge ? (room < 480 ? 16 : 20) : room / across.length < 52 ? 11 : 13;
  const sign = hasAside(store) ? fontSize * 0.7 : 0;
  const digits = store.settings.normalize.value
    ? format.textWidth(">99.9%", fontSize)
    : countWidth(store, fullestCell(store), fontSize);
  const least = Math.ceil(Math.max(digits + sign, costs ? 52 : 16) + 8);
  const hasRowTotals =
    store.settings.transpose.value ||
    !store.shownMetrics.value.some(({ name }) => name === "support");
  const totalWidth = hasRowTotals ? Math.max(countWidth(store, rowCount(store), 12), 32) + 14 : 0;
  const free = room - names - totalWidth - 12;
  if (across.length > 12 && (least + GAP) * across.length > free) return null;

  const wanted = Math.max(least, isLarge ? 150 : across.length > 14 ? 26 : 40);
  const metrics = fitMetrics(store, free - (wanted + GAP) * across.length);
  const left = free - metrics.reduce((total, metric) => total + metricWidth(store, metric), 0);
  const most = isLarge ? 176 : across.length <= 5 ? 92 : 62;
  const width = Math.floor(Math.max(least, Math.min(most, left / across.length - GAP)));
  const share = (free - (width + GAP) * across.length) / metrics.length;
  const widths = metrics.map((metric) => metricWidth(store, metric));
  const isRoomy = widths.every((each) => each <= share);
  const headWidth = longest(across.filter((code) => code < store.size.value).map(store.name), 12);
  const lineHeight = across.length <= 5 ? 44 : across.length <= 14 ? 31 : 25;
  return {
    names,
    width,
    height: (isLarge ? 76 : Math.max(lineHeight, hasAside(store) ? 31 : 0)) + (costs ? 12 : 0),
    fontSize,
    isLarge,
    metrics,
    /** Equal where there is room, so that their bars can be compared. */
    metricWidths: widths.map((each) =>
      isRoomy ? Math.max(each, Math.min(80, Math.floor(share))) : each,
    ),
    totalWidth,
    /** Set where the columns' names only fit on a slant. */
    slantedHeight:
      headWidth > width * 1.35 && width < 90 ? Math.min(headWidth, 120) * 0.72 + 16 : 0,
  };
}
export type TableSizes = NonNullable<ReturnType<typeof measureTable>>;
