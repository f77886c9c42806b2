// What each chart of the Curves tab draws.

import { leastBy } from "../../numbers";
import { type Floats, unpack } from "../../state/packing";
import { thresholdOf } from "../../state/policy";
import type { Chart, Handle, Line } from "../../ui/chart";
import * as format from "../../ui/format";
import { linear, logitAround, type Scale } from "../../ui/scale";
import type { ScoreReport } from "../../wire";
import type { Context } from "../context";
import { scoreAxis } from "../slider/track";

export interface Trace {
  thresholds: Floats;
  series(name: string): Floats;
}

/** Whose curves are drawn. */
export interface Subject {
  /** The class whose score is drawn, or null for the top score. */
  code: number | null;
  trace: Trace;
  /** Set where that is the score that the slider is on. */
  isOwn: boolean;
  /** Of this model, and then of the one that it is compared with. */
  reports: ScoreReport[];
}

export const NET_BENEFIT = "Net benefit";
const UNIT = linear(0, 1);
const DIAGONAL: Line = { style: "guide", x: [0, 1], y: [0, 1] };

export const traceOf = ({ thresholds, series }: ScoreReport): Trace => ({
  thresholds: unpack(thresholds),
  series: (name) => unpack(series[name]),
});

/** The rates of things that are found: of one class, or of all together. */
export const foundRates = (store: Context, code: number | null) =>
  store.hasBackground.value
    ? ["precision", "recall", "f1"].map((name) => (code === null ? `micro_${name}` : name))
    : null;

export const thresholdIn = ({ frame, hasBackground }: Context, code: number | null) =>
  hasBackground.value ? thresholdOf(frame.value.policy, code ?? -1) : frame.value.threshold;

/** The charts of one metric against another, and those of metrics against the threshold. */
export function charts(store: Context, subject: Subject, handle: Handle) {
  const { code, trace, isOwn } = subject;
  const [report, rival] = subject.reports;
  const { costs, models, basis } = store.scene.value;
  const now = (name: string) =>
    store.frame.value.value(name, store.metric(name).perClass ? (code ?? 0) : 0);
  const names = rival ? [models[basis.model_name ?? 0], models[basis.compare_to ?? 0]] : [];
  const label = (place: number) => `at ${format.threshold(trace.thresholds[place])}`;
  const against = (
    title: string,
    x: string,
    y: string,
    note?: string,
    ...guides: Line[]
  ): Chart => ({
    title,
    note,
    x: [x === "fpr" ? "False positive rate" : store.metric(x).title, UNIT],
    y: [store.metric(y).title, UNIT],
    lines: [
      ...[trace, ...(rival ? [traceOf(rival)] : [])].map((each, place) => ({
        name: names[place],
        style: `line${place}`,
        x: each.series(x),
        y: each.series(y),
      })),
      ...guides,
    ],
    mark: () => [now(x), now(y)],
    label,
    handle,
  });
  const { name: axisName, scale } = scoreAxis(store);
  const overThreshold = (title: string, metrics: string[], y: Scale): Chart => ({
    title,
    x: ["Threshold", scale],
    y: ["", y],
    lines: metrics.map((name, place) => ({
      name: metrics.length > 1 ? store.metric(name).title : undefined,
      style: `line${place}`,
      x: trace.thresholds,
      y: trace.series(name),
    })),
    mark: () => [isOwn ? thresholdIn(store, code) : Number.NaN],
    label,
    handle,
  });
  const figure = (title: string, name: string, bounds?: ScoreReport["aucInterval"]) => {
    const values = subject.reports.map(({ figures }) => format.rate(Number(figures[name])));
    const interval = bounds ? ` (${bounds.map(Number).map(format.rate).join("–")})` : "";
    return report && `${title} ${[values[0] + interval, ...values.slice(1)].join(" against\xa0")}`;
  };
  // An exported page has the interval whether or not it is asked for.
  const aucBounds = store.settings.show_intervals.value ? report?.aucInterval : undefined;
  const found = foundRates(store, code);
  const upper = found
    ? [
        against(
          "Precision–recall",
          found[1],
          found[0],
          figure(code === null ? "mAP" : "AP", "average_precision"),
        ),
      ]
    : code === null
      ? [zoomedIn(against("Accuracy against coverage", "coverage", "covered_accuracy"))]
      : [
          against("ROC", "fpr", "recall", figure("AUC", "roc_auc", aucBounds), DIAGONAL),
          against("Precision–recall", "recall", "precision", figure("AP", "average_precision")),
        ];
  const rates = code === null ? ["covered_accuracy", "coverage"] : ["precision", "recall", "f1"];
  const lower = [overThreshold("Metrics", found ?? rates, UNIT)];
  if (costs && isOwn) {
    const series = trace.series("cost");
    const amounts = linear(Math.min(0, ...series), Math.max(0, ...series));
    lower.push(overThreshold("Cost", ["cost"], amounts));
  }
  const bins = subject.reports.flatMap((each) => each.calibration?.[axisName] ?? []).map(unpack);
  if (bins.length) {
    const lines = bins.map((both, place) => ({
      name: names[place],
      style: `line${place}`,
      x: both.subarray(0, both.length / 2),
      y: both.subarray(both.length / 2),
      hasDots: true,
    }));
    const shares = bins.flatMap((both) => [...both]).filter(Number.isFinite);
    const y = axisName === "logit" ? logitAround(shares) : UNIT;
    const [low, high] = axisName === "logit" ? extent(shares.filter((each) => each % 1)) : [0, 1];
    const ideal = trace.thresholds.map((each) => (each >= low && each <= high ? each : Number.NaN));
    lower.push({
      ...overThreshold("Calibration", [], y),
      label(place) {
        const [{ x, y: shares }] = lines;
        const at = scale.position(trace.thresholds[place]);
        const bin = leastBy(x, (score) => Math.abs(scale.position(score) - at));
        return `scores near ${format.rate(x[bin])}: ${format.percent(shares[bin])}`;
      },
      x: ["Score", scale],
      y: [code === null || found ? "Share correct" : "Share positive", y],
      lines: [{ style: "guide", x: trace.thresholds, y: ideal }, ...lines],
    });
  }
  if (report?.series.net_benefit)
    lower.push(netBenefit(overThreshold(NET_BENEFIT, [], UNIT), subject, names));
  return { upper, lower };
}

/** Each model's net benefit, beside treating all and treating none. */
function netBenefit(base: Chart, { trace, reports }: Subject, names: string[]): Chart {
  const traces = reports.filter(({ series }) => series.net_benefit).map(traceOf);
  const [{ thresholds, series }] = traces;
  const [own, all] = [series("net_benefit"), series("treat_all")];
  // Far below zero a curve says only that acting does harm, so it ends where it leaves the chart.
  const highest = Math.max(...[...own, ...all].filter(Number.isFinite), 1e-9);
  const floor = -0.15 * highest;
  const within = (values: Floats) =>
    values.map((value, place) => (value < floor && values[place - 1] < floor ? Number.NaN : value));
  return {
    ...base,
    y: [NET_BENEFIT, linear(floor, highest)],
    lines: [
      { style: "level", x: trace.thresholds, y: trace.thresholds.map(() => 0) },
      ...traces.map((each, place) => ({
        name: names.length ? undefined : "Model",
        style: `line${place}`,
        x: each.thresholds,
        y: within(each.series("net_benefit")),
      })),
      { name: "Treat all", style: "guide", x: thresholds, y: within(all) },
      { name: "Treat none", style: "level", x: [], y: [] },
    ],
    label(place) {
      const near = leastBy(thresholds, (each) => Math.abs(each - trace.thresholds[place]));
      return `${format.rate(own[near])}; all ${format.rate(all[near])}`;
    },
  };
}

/** With an axis that starts under the lowest value, since a good model's line is nearly level. */
function zoomedIn(whole: Chart): Chart {
  const values = whole.lines.flatMap(({ y }) => Array.from(y).filter(Number.isFinite));
  const low = Math.floor(Math.min(0.9, ...values) * 10) / 10;
  return { ...whole, y: [whole.y[0], linear(low, 1)] };
}

const extent = (values: number[]) => [Math.min(...values), Math.max(...values)];
