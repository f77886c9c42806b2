// A metric by period or by fold. A click opens one.

import { computed, signal } from "@preact/signals-core";
import { range } from "../../numbers";
import { command } from "../../state/command";
import { remote } from "../../state/remote";
import { answered, select } from "../../ui/controls";
import { type Child, div, show } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Trend } from "../../ui/trend";
import type { Points } from "../../wire";
import type { Context } from "../context";
import { onceDecided } from "../questions";
import { write } from "../values";
import { cellName, metricCalled, metricChoice, selection, stackedCharts } from "./run-charts";

const PERIODS = { h: "Hours", D: "Days", W: "Weeks", M: "Months", Q: "Quarters", Y: "Years" };

export const pointsPanel = (store: Context, chooser: Child, kind: string): Child =>
  onceDecided(store, "weight_kind", () => panel(store, chooser, kind === "time"));

function panel(store: Context, chooser: Child, isTime: boolean): Child {
  const { runs_by, runs_metric, every } = store.settings;
  const points = remote(store.link, () => ({
    ask: "points",
    settings: { ...selection(store), every: every.value },
    with: { by: runs_by.value ?? 0, metric: runs_metric.value },
  }));
  // Opening a point brings a new scene, and the chart stays in place meanwhile.
  let last: Points | undefined;
  const found = computed(() => {
    const answer = points.answer.value;
    last = answer && Boolean(answer.every) === isTime ? answer : last;
    return last;
  });
  const pointed = signal<number | null>(null);
  const charts = (): Trend[] => {
    const metric = found.value && metricCalled(store, found.value.metric);
    if (!found.value || !metric) return [];
    const { names, opened, counts, cell, whole, spread } = found.value;
    const [y, low, high] = [found.value.values, found.value.low, found.value.high].map((each) =>
      each.map(Number),
    );
    const [x, text] = [range(names.length), write(metric)];
    const shared = {
      names,
      pointed,
      isJoined: isTime,
      isScrubbed: false,
      current: () => opened ?? -1,
      choose: (place: number) =>
        store.hasPython &&
        command(store, {
          ask: "open_point",
          with: { name: place === opened ? null : names[place] },
        }),
    };
    const interval = (place: number) =>
      low[place] < high[place] ? ` (${text(low[place])}–${text(high[place])})` : "";
    const where = (place: number) =>
      isTime
        ? names[place]
        : `${store.link.state.peek().along[runs_by.peek() ?? 0]?.name} ${names[place]}`;
    const first: Trend = {
      ...shared,
      title: metric.title,
      lines: [{ tone: "blue", x, y, low, high }],
      guide: isTime
        ? metric.isAmount
          ? undefined
          : [Number(whole), 0]
        : [Number(spread[0]), Number(spread[1])],
      label: (place) => `${text(y[place])}${interval(place)} · ${where(place).split(" to ")[0]}`,
    };
    if (!counts || !(isTime || cell)) return [first];
    const { many } = store.scene.value.unit;
    const second: Trend = {
      ...shared,
      title: cell ? cellName(store, cell) : many[0].toUpperCase() + many.slice(1),
      lines: [{ tone: cell ? "orange" : "grey", x, y: counts.map(Number) }],
      isFromZero: true,
      label: (place) => `${format.count(Number(counts[place]))} · ${where(place)}`,
    };
    return [first, second];
  };
  const note = () => {
    const metric = found.value && metricCalled(store, found.value.metric);
    if (!found.value || !metric) return "";
    const { opened, counts, cell } = found.value;
    if (opened !== null && !cell && counts?.[opened] === 0)
      return "This period has no rows. Click it again to close it.";
    const [{ whole, spread, names }, text] = [found.value, write(metric)];
    const [all, mean, deviation] = [whole, ...spread].map((each) => text(Number(each)));
    const level = isTime
      ? `All rows ${all}${metric.isAmount ? "." : " (dashed). The band is the 95% interval."}`
      : `Mean ± SD of ${names.length}: ${mean} ± ${deviation} (stripe). Pooled ${all}. Lines are 95% intervals.`;
    return store.hasPython ? `${level} Click a ${isTime ? "period" : "point"} to open it.` : level;
  };
  const length = computed(() => every.value ?? found.value?.every);
  const periods = () => {
    const own = length.value;
    if (!isTime || !own || !store.hasPython) return null;
    const options = Object.entries(own in PERIODS ? PERIODS : { ...PERIODS, [own]: own });
    return select("Period", options, own, (chosen) => store.set({ every: chosen }));
  };
  return [
    div(
      "cmw-controls cmw-choices",
      chooser,
      show(periods),
      metricChoice(
        store,
        () => [found.value?.metric, found.value?.code ?? null],
        () => store.hasPython,
      ),
    ),
    answered(points, [stackedCharts(charts), div("cmw-note cmw-about cmw-below", note)]),
  ];
}
