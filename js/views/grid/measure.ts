import { clamp } from "../../numbers";
import { OWN_THRESHOLD, type Stops } from "../../state/stops";
import type { Store } from "../../state/store";
import * as format from "../../ui/format";
import type { Metric } from "../../wire";
import type { Context } from "../context";
import { hasAside } from "../values";
import { layoutOf } from "./cell";

/** Up to this many classes, every count shows in the left pane. */
export const FEW_CLASSES = 12;
/** The strip along the foot of the panes, for the slider and the findings. Few rows leave it more. */
export function bandHeight({ scene, lines, room }: Context): number {
  if (!scene.value.slider) return 134;
  const ofTallCard = clamp(Math.round((room.panelHeight.value - 520) / 8), 0, 40);
  return (lines.value.actual.length <= 6 ? 168 : 134) + ofTallCard;
}

/** The height of the titles over the grid, which is that of the pane's tabs and column heads. */
const LEAST_HEAD = 56;
const [MOST_TABLE_LINES, LEAST_PITCH, TOTALS, LONGEST_SLANT] = [32, 13, 20, 96];
const [MOST_GROUPED_LINES, SCROLLING_PITCH] = [40, 17];
const FONT_SIZES = [13, 12, 11, 10, 9];

const longest = (texts: string[], size: number) =>
  Math.max(0, ...texts.map((text) => format.textWidth(text, size)));

function countWidth(store: Store, most: number, size: number): number {
  const digits = format.count(Math.round(most)).replace(/\d/g, "0");
  const fraction = store.scene.value.isWhole || most >= 100_000 ? "" : most >= 1000 ? ".0" : ".00";
  return format.textWidth(digits + fraction, size);
}

/** False finds are no part of `n`, and are most at the lowest threshold. */
function rowCount(store: Store): number {
  const first = (name: string, code?: number) => store.stops.value.series(name, code)[0];
  const others = store.hasBackground.value ? store.order.value : [];
  return others.reduce((total, code) => total + first("fp", code), first("n"));
}

const fullest = new WeakMap<Stops, number>();

/** The most that a cell holds at any threshold, so that a drag resizes nothing. */
function fullestCell(store: Store): number {
  if (store.settings.focus_labels.value) return rowCount(store);
  const stops = store.stops.value;
  const most =
    fullest.get(stops) ??
    (stops.counts as Float64Array).reduce((top, count) => Math.max(top, count), 0);
  fullest.set(stops, most);
  return most;
}

/** The width that any cell's number needs. */
function numberWidth(store: Store, size: number): number {
  const sign = store.reference.value ? size * 0.65 : 0;
  const digits = store.settings.normalize.value
    ? format.textWidth("00.0%", size)
    : countWidth(store, fullestCell(store), size);
  return Math.ceil(digits + sign + 2);
}

export function metricWidth(store: Store, metric: Metric): number {
  const values = metric.isAmount
    ? countWidth(
        store,
        (metric.name === "support" && store.stops.value.series("majority")[0]) || rowCount(store),
        12,
      )
    : hasAside(store)
      ? 62
      : 42;
  return Math.ceil(Math.max(values, Math.min(110, format.textWidth(metric.title, 12)))) + 8;
}

const THRESHOLD: Metric = {
  name: OWN_THRESHOLD,
  title: "Threshold",
  sentence: "This class is predicted where its score is the highest, and at least this.",
  formula: "",
  aliases: [],
  perClass: true,
  better: null,
  isAmount: false,
  isShare: false,
  isBounded: false,
};

// The usual metrics give way in this order, before any that the user added.
const SPARE = ["specificity", "support", "f1", "precision", OWN_THRESHOLD, "recall"];

/** The metrics to put beside the rows, in the room that there is. */
export function fitMetrics(store: Store, room: number): Metric[] {
  let metrics = [...(store.hasOwnThresholds.value ? [THRESHOLD] : []), ...store.shownMetrics.value];
  const width = () => metrics.reduce((total, metric) => total + metricWidth(store, metric), 0);
  while (metrics.length && width() > room) {
    const spare = SPARE.map((name) => metrics.find((each) => each.name === name));
    const dropped = spare.find(Boolean) ?? metrics.at(-1);
    metrics = metrics.filter((each) => each !== dropped);
  }
  return metrics;
}

/** Where the pane does not give each row's support, the grid does. */
function totalsWidth(store: Store): number {
  const hasSupport = store.settings.shown_metrics.value.includes("support");
  if (hasSupport && !store.settings.transpose.value) return 0;
  return Math.ceil(Math.max(countWidth(store, rowCount(store), 11), 32)) + 8;
}

/** The narrowest table that shows every count. */
export const leastTableWidth = (store: Store) =>
  64 + totalsWidth(store) + (numberWidth(store, 10) + 2) * layoutOf(store).across.length;

/** Whether names fit side by side, where a long one borrows from its short neighbours. */
function fitUpright(widths: number[], pitch: number): boolean {
  return widths.every((width, place) => width + (widths[place + 1] ?? pitch) + 10 <= 2 * pitch + 4);
}

/** Sizes for a grid of elements, or null where only a canvas can show so many classes. */
function measureTable(store: Store, room: number, height: number) {
  const { down, across } = layoutOf(store);
  const { groups, positive, basis, costs } = store.scene.value;
  if (down.length > (groups.length ? MOST_GROUPED_LINES : MOST_TABLE_LINES)) return null;
  const lines = store.lines.value.actual.length;
  const [isLarge, isFew] = [lines === 2, lines <= FEW_CLASSES];
  const totalWidth = totalsWidth(store);
  const nameWidth =
    longest(down.map(store.name), down.length > 16 ? 11 : 12.5) +
    (positive === null ? 10 : 26) +
    (groups.length ? 18 : 0);
  const wanted = clamp(nameWidth, 56, room / 4.5) + (basis.expanded_groups?.length ? 70 : 0);
  const spare = room - totalWidth - (numberWidth(store, 10) + 2) * across.length;
  const names = Math.ceil(Math.min(wanted, Math.max(isFew ? 64 : 96, spare)));
  const free = (room - names - totalWidth) / across.length;
  const leastPitch = numberWidth(store, 9) + 1;
  if (!isFew && free < leastPitch) return null;
  const pitch = Math.floor(clamp(free, leastPitch, isLarge ? 420 : 170));

  const headWidths = (size: number) =>
    across.map((code) => format.textWidth(store.name(code), size) + (code === positive ? 16 : 0));
  const ofClasses = (size: number) => headWidths(size).slice(0, lines);
  const headSize = [12.5, 11.5, 10.5].find((size) => fitUpright(ofClasses(size), pitch));
  const isSlanted = !headSize && pitch < 80;
  const slant = Math.min(Math.max(...headWidths(11)), LONGEST_SLANT) * 0.6 + 29;
  const left = height - TOTALS - down.length * LEAST_PITCH;
  const most = left < LEAST_HEAD ? slant : left;
  const head = Math.floor(Math.max(LEAST_HEAD, isSlanted ? Math.min(slant, most) : 0));
  const fitting = Math.floor((height - head - TOTALS) / down.length);
  const scrolls = fitting < LEAST_PITCH;
  // Groups are opened and closed by their names, so every one of those must show.
  if (scrolls && !isFew && !groups.length) return null;
  const rowPitch = scrolls
    ? SCROLLING_PITCH
    : Math.min(fitting, Math.max(40, Math.round(pitch * 1.25)));

  const gap = Math.min(pitch, rowPitch) < 22 ? 1 : Math.min(pitch, rowPitch) < 26 ? 2 : 3;
  const isLow = isLarge && rowPitch < (costs ? 98 : 78);
  const sizes = isLarge
    ? [isLow ? 15 : 22, 15, 12]
    : rowPitch >= 48
      ? [15, ...FONT_SIZES]
      : FONT_SIZES;
  const fits = (size: number) => numberWidth(store, size) + 3 + gap <= pitch && size + 3 < rowPitch;
  return {
    names,
    pitch,
    rowPitch,
    gap,
    head,
    totalWidth,
    scrolls,
    isLarge,
    /** Set where the lines of a large cell must be set close. */
    isLow,
    isSlanted,
    /** Set where the names are too long for their columns, and are cut. */
    isClipped: !headSize && !isSlanted,
    /** Set where only the name of the abstained column is too long. */
    slantsLast:
      across.length > lines &&
      headWidths(11)[lines] + Math.max(20, ofClasses(headSize ?? 11)[lines - 1]) + 6 > 2 * pitch,
    headSize: headSize ?? 11,
    fontSize: sizes.find(fits) ?? 9,
    showsCosts: Boolean(costs) && rowPitch >= 30 && pitch >= 52,
  };
}
export type TableSizes = NonNullable<ReturnType<typeof measureTable>>;

/** Which form the grid takes, and how that leaves the panes. */
export function planGrid(store: Context) {
  const { left, width, gridHeight, isNarrow } = store.room;
  const hasSlider = Boolean(store.scene.value.slider);
  const height = gridHeight.value - (hasSlider ? 0 : bandHeight(store));
  const beside = measureTable(store, left.value, height);
  const maySpread = !beside && !isNarrow.value && store.settings.tab.value === null;
  const table = maySpread ? measureTable(store, width.value, height) : beside;
  return {
    table,
    /** Set where the grid has taken the pane's room, until a tab is opened. */
    isSpread: Boolean(table && !beside),
    /** Set where the findings stand in the place of a slider. */
    hasFindings: Boolean(table) && !hasSlider,
  };
}
export type GridPlan = ReturnType<typeof planGrid>;
