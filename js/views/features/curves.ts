import { computed, type Signal, signal } from "@preact/signals-core";
import { leastBy } from "../../numbers";
import { put } from "../../scope";
import { valueAt } from "../../state/handles";
import { toWire } from "../../state/packing";
import { remote } from "../../state/remote";
import { type Chart, chart, type Handle, legend } from "../../ui/chart";
import { segments, strong, troubleLine } from "../../ui/controls";
import { type Child, div, h, redraw, show, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Context } from "../context";
import { onceDecided } from "../questions";
import { scoredClasses, thresholded } from "../slider/rule";
import { valueText, write } from "../values";
import {
  charts,
  foundRates,
  NET_BENEFIT,
  type Subject,
  type Trace,
  thresholdIn,
  traceOf,
} from "./curve-charts";
import { showsIntervals } from "./intervals";

/** The height of the readout, the captions, the legend and the note, as in curves.css. */
const [AROUND_CHARTS, LINE] = [152, 16];
const FIGURES: Record<string, string> = { brier: "Brier score", log_loss: "Log loss" };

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
  const handle = store.hasBackground.value ? (store.handledClass.value ?? "high") : "high";
  if (isOwn)
    return {
      pointed,
      current: () =>
        leastBy(thresholds, (each) => Math.abs(each - valueAt(store.frame.value.policy, handle))),
      start: () => store.grabThreshold(handle),
      move: (place) => store.setThreshold(thresholds[place], handle),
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
    foundRates(store, code) ??
    (code === null ? ["coverage", "covered_accuracy"] : ["precision", "recall", "f1", "fpr"]);
  if (isOwn && store.scene.value.costs) names.push("cost");
  const figure = (title: string, text: () => string, name: string) =>
    h("div", { "data-reads": name }, div("cmw-note cmw-clip", title), h("b", {}, text));
  const threshold = () => {
    if (pointed.value !== null) return format.threshold(trace.thresholds[pointed.value]);
    return isOwn ? format.threshold(thresholdIn(store, code)) : "–";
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
    figure(isOwn && store.isBand.value ? "High end" : "Threshold", threshold, "threshold"),
    names.map(metricFigure),
  );
}

/** One or two charts above, and below them whichever of the others is chosen. */
function arranged(store: Context, all: ReturnType<typeof charts>, chosen: Signal<string>): Child {
  const { upper, lower } = all;
  const width = store.room.pane.value;
  // A second line of a caption, the models' names, and a second line of the note.
  const hasRival = store.settings.compare_to.value !== null;
  const extras = [hasRival || showsIntervals(store), hasRival, scoredClasses(store).length > 0];
  const around = AROUND_CHARTS + LINE * extras.filter(Boolean).length;
  const height = Math.max(96, Math.floor((store.room.panelHeight.value - around) / 2));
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
    ),
    redraw(div("cmw-keys"), () => legend(shown().lines)),
    show(() => {
      const build = () => figure(shown(), null, width);
      return shown().title === NET_BENEFIT ? onceDecided(store, "pos_label", build) : build();
    }),
  ];
}

export function curvesTab(store: Context): Child {
  const code = computed(() => {
    if (store.hasBackground.value) return store.settings.selected_class.value;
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
    const [answers, isOwn] = [
      current.value ?? [],
      store.hasBackground.value || code.value === thresholded(store),
    ];
    const trace = isOwn ? ownTrace(store, code.value) : answers[0] && traceOf(answers[0]);
    if (!trace) return null;
    const subject = { code: code.value, trace, isOwn, reports: answers };
    const pointed = signal<number | null>(null);
    const all = charts(store, subject, handleOf(store, subject, pointed));
    return [readout(store, subject, pointed), arranged(store, all, chosen)];
  };
  const about = () => {
    if (store.hasBackground.value)
      return code.value === null
        ? "All classes together. Select one for its own curves."
        : ["Of ", strong(store.name(code.value)), " alone."];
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
