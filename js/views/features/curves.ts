import { computed, type Signal, signal } from "@preact/signals-core";
import { leastBy } from "../../numbers";
import { put } from "../../scope";
import { type Floats, toWire, unpack } from "../../state/packing";
import { remote } from "../../state/remote";
import { type Chart, chart, type Handle, type Line, legend } from "../../ui/chart";
import { segments, strong, troubleLine } from "../../ui/controls";
import { type Child, div, h, redraw, show, span } from "../../ui/dom";
import * as format from "../../ui/format";
import { linear, logitAround, type Scale } from "../../ui/scale";
import type { ScoreReport } from "../../wire";
import type { Context } from "../context";
import { scoredClasses, thresholded } from "../slider/rule";
import { scoreAxis } from "../slider/track";
import { valueText, write } from "../values";
import { showsIntervals } from "./intervals";

interface Trace {
  thresholds: Floats;
  series(name: string): Floats;
}

/** Whose curves are drawn. */
interface Subject {
  /** The class whose score is drawn, or null for the top score. */
  code: number | null;
  trace: Trace;
  /** Set where that is the score that the slider is on. */
  isOwn: boolean;
  /** Of this model, and then of the one that it is compared with. */
  reports: ScoreReport[];
}

/** The height of the readout, the captions and the note, as in curves.css. */
const AROUND_CHARTS = 162;
const UNIT = linear(0, 1);
const DIAGONAL: Line = { style: "guide", x: [0, 1], y: [0, 1] };
const FIGURES: Record<string, string> = { brier: "Brier score", log_loss: "Log loss" };

const traceOf = ({ thresholds, series }: ScoreReport): Trace => ({
  thresholds: unpack(thresholds),
  series: (name) => unpack(series[name]),
});

/** The slider's own stops need nothing from Python, and a drag along them paints at once. */
function ownTrace(store: Context, code: number | null): Trace {
  const stops = store.stops.value;
  return {
    thresholds: stops.thresholds,
    series: (name) => stops.series(name, store.metric(name).perClass ? (code ?? 0) : 0),
  };
}

function handleOf(
  store: Context,
  { code, trace, isOwn }: Subject,
  pointed: Handle["pointed"],
): Handle {
  const { thresholds } = trace;
  if (isOwn)
    return {
      pointed,
      current: () => leastBy(thresholds, (each) => Math.abs(each - store.frame.value.threshold)),
      start: store.grabThreshold,
      move: (place) => store.setThreshold(thresholds[place]),
      end: (place) => store.releaseThreshold(place === null),
    };
  return {
    pointed,
    current: () => thresholds.length >> 1,
    end(place) {
      if (place !== null && store.hasPython)
        store.set({ pos_label: code, threshold: toWire(thresholds[place]) });
    },
  };
}

/** The threshold under the pointer or the keyboard's cursor, or else the one in use. */
function readout(store: Context, { code, trace, isOwn }: Subject, pointed: Signal<number | null>) {
  const names =
    code === null ? ["coverage", "covered_accuracy"] : ["precision", "recall", "f1", "fpr"];
  if (isOwn && store.scene.value.costs) names.push("cost");
  const figure = (title: string, text: () => string, name: string) =>
    h("div", { "data-reads": name }, div("cmw-note cmw-clip", title), h("b", {}, text));
  const threshold = () => {
    if (pointed.value !== null) return format.threshold(trace.thresholds[pointed.value]);
    return isOwn ? format.threshold(store.frame.value.threshold) : "–";
  };
  const metricFigure = (name: string) => {
    const [metric, series] = [store.metric(name), trace.series(name)];
    const text = () =>
      pointed.value === null
        ? valueText(store, metric, metric.perClass ? code : null)
        : write(metric)(series[pointed.value]);
    return figure(metric.title, text, name);
  };
  return h(
    "div",
    {
      class: "cmw-readout",
      role: "group",
      "aria-label": "Readout",
      "aria-live": () => (pointed.value === null ? "off" : "polite"),
      "aria-atomic": true,
      "data-pointed": () => pointed.value !== null,
    },
    figure("Threshold", threshold, "threshold"),
    names.map(metricFigure),
  );
}

/** The charts of one metric against another, and those of metrics against the threshold. */
function charts(store: Context, subject: Subject, handle: Handle) {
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
    mark: () => [isOwn ? store.frame.value.threshold : Number.NaN],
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
  const upper =
    code === null
      ? [zoomedIn(against("Accuracy against coverage", "coverage", "covered_accuracy"))]
      : [
          against("ROC", "fpr", "recall", figure("AUC", "roc_auc", aucBounds), DIAGONAL),
          against("Precision–recall", "recall", "precision", figure("AP", "average_precision")),
        ];
  const rates = code === null ? ["covered_accuracy", "coverage"] : ["precision", "recall", "f1"];
  const lower = [overThreshold("Metrics", rates, UNIT)];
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
      y: [code === null ? "Share correct" : "Share positive", y],
      lines: [{ style: "guide", x: trace.thresholds, y: ideal }, ...lines],
    });
  }
  return { upper, lower };
}

/** With an axis that starts under the lowest value, since a good model's line is nearly level. */
function zoomedIn(whole: Chart): Chart {
  const values = whole.lines.flatMap(({ y }) => Array.from(y).filter(Number.isFinite));
  const low = Math.floor(Math.min(0.9, ...values) * 10) / 10;
  return { ...whole, y: [whole.y[0], linear(low, 1)] };
}

const extent = (values: number[]) => [Math.min(...values), Math.max(...values)];

/** One or two charts above, and below them whichever of the others is chosen. */
function arranged(store: Context, all: ReturnType<typeof charts>, chosen: Signal<string>): Child {
  const { upper, lower } = all;
  const width = store.room.pane.value;
  const height = Math.max(96, Math.floor((store.room.panelHeight.value - AROUND_CHARTS) / 2));
  const small = ({ title, note }: Chart) =>
    h("figcaption", {}, h("b", {}, title), " ", span("cmw-note", note));
  const figure = (each: Chart, caption: Child, own: number) =>
    h("figure", { class: "cmw-chart", style: `width:${own}px` }, caption, chart(each, own, height));
  const shown = () => lower.find(({ title }) => title === chosen.value) ?? lower[0];
  const titles = lower.map(({ title }): [string, string] => [title, title]);
  const share = Math.floor((width - 12 * (upper.length - 1)) / upper.length);
  return [
    div(
      "cmw-charts",
      upper.map((each) => figure(each, small(each), share)),
      legend(upper[0].lines),
    ),
    div(
      "cmw-controls",
      segments(
        "Chart",
        titles,
        () => shown().title,
        (title) => put(chosen, title),
      ),
      show(() => legend(shown().lines)),
    ),
    show(() => figure(shown(), null, width)),
  ];
}

export function curvesTab(store: Context): Child {
  const code = computed(() => {
    const chosen =
      store.settings.selected_class.value ?? store.settings.selected_cell.value?.[0] ?? -1;
    return scoredClasses(store).includes(chosen) ? chosen : thresholded(store);
  });
  const asked = () => ({ code: code.value, interval: showsIntervals(store) });
  const reports = remote(store.link, () => ({ ask: "curves", with: asked() }));
  const current = computed(() => (reports.isCurrent.value ? reports.answer.value : undefined));
  const chosen = signal("");
  const content = () => {
    if (!store.scene.value.slider) return null;
    const [answers, isOwn] = [current.value ?? [], code.value === thresholded(store)];
    const trace = isOwn ? ownTrace(store, code.value) : answers[0] && traceOf(answers[0]);
    if (!trace) return null;
    const subject = { code: code.value, trace, isOwn, reports: answers };
    const pointed = signal<number | null>(null);
    const all = charts(store, subject, handleOf(store, subject, pointed));
    return [readout(store, subject, pointed), arranged(store, all, chosen)];
  };
  const about = () => {
    if (!scoredClasses(store).length) return null;
    if (code.value === null) return "Select a class for its ROC and precision–recall curves. ";
    return [strong(store.name(code.value)), " against the rest. "];
  };
  const figures = () =>
    Object.entries(current.value?.[0].figures ?? {})
      .filter(([name]) => name in FIGURES || name.startsWith("top"))
      .map(
        ([name, value]) =>
          `${FIGURES[name] ?? `Top-${name.split("_")[1]} accuracy`} ${format.rate(Number(value))}`,
      )
      .join(" · ");
  return [
    redraw(div("cmw-curves"), content),
    div(
      "cmw-note cmw-about",
      troubleLine(() => reports.trouble.value || current.value?.[0].note || ""),
      show(about),
      span("", figures),
    ),
  ];
}
