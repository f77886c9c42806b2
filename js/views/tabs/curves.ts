import { computed } from "@preact/signals-core";
import { type Floats, toWire, unpack } from "../../state/packing";
import { remote } from "../../state/remote";
import { type Chart, chart, type Line } from "../../ui/chart";
import { strong, troubleLine } from "../../ui/controls";
import { type Child, div, h, redraw, show } from "../../ui/dom";
import * as format from "../../ui/format";
import { linear } from "../../ui/scale";
import type { ScoreReport } from "../../wire";
import type { Context } from "../context";
import { scoreAxis } from "../slider/track";

interface Trace {
  thresholds: Floats;
  series(name: string): Floats;
}

const UNIT = linear(0, 1);
const DIAGONAL: Line = { style: "guide", x: [0, 1], y: [0, 1] };
const FIGURES: Record<string, string> = { brier: "Brier score", log_loss: "Log loss" };

const traceOf = ({ thresholds, series }: ScoreReport): Trace => ({
  thresholds: unpack(thresholds),
  series: (name) => unpack(series[name]),
});

export function curvesTab(store: Context): Child {
  /** The class whose score is drawn, or null for the top score. */
  const code = computed(() => {
    const { positive, slider, positiveChoices } = store.scene.value;
    const chosen =
      store.settings.selected_class.value ?? store.settings.selected_cell.value?.[0] ?? -1;
    return slider?.rule !== "binary" && unpack(positiveChoices).includes(chosen)
      ? chosen
      : positive;
  });
  const asked = () => ({ code: code.value, interval: store.settings.show_intervals.value });
  const reports = remote(store.link, () => ({ ask: "scores", with: asked() }));
  const current = computed(() => (reports.isCurrent.value ? reports.answer.value : undefined));
  const about = () => {
    const drag = "Drag on a curve to move the threshold.";
    if (store.scene.value.slider?.rule === "binary") return drag;
    if (code.value === null) return "Select a class for its ROC and precision–recall curves.";
    const verb =
      code.value === store.scene.value.positive ? drag : "Click a curve to threshold on its score.";
    return [strong(store.name(code.value)), ` against the rest. ${verb}`];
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
    div(
      "cmw-top cmw-note",
      show(() => h("span", {}, about())),
      h("span", {}, figures),
    ),
    troubleLine(() => reports.trouble.value || current.value?.[0].note || ""),
    redraw(div("cmw-charts"), () => charts(store, code.value, current.value ?? []).map(chart)),
  ];
}

function charts(store: Context, code: number | null, [report, rival]: ScoreReport[]): Chart[] {
  const { positive, costs, models, basis } = store.scene.value;
  const stops = store.stops.value;
  const isOwn = code === positive;
  // The slider's own stops need nothing from Python, and a drag along them paints at once.
  const own: Trace = {
    thresholds: stops.thresholds,
    series: (name) => stops.series(name, store.metric(name).perClass ? (code ?? 0) : 0),
  };
  const trace = isOwn ? own : report && traceOf(report);
  if (!trace) return [];
  const pick: Chart["pick"] = isOwn
    ? {
        start: store.grabThreshold,
        move: (place) => store.setThreshold(trace.thresholds[place]),
        end: (place) => store.releaseThreshold(place === null),
      }
    : {
        end(place) {
          if (place !== null && store.hasPython)
            store.set({ pos_label: code, threshold: toWire(trace.thresholds[place]) });
        },
      };
  const now = (name: string) =>
    store.frame.value.value(name, store.metric(name).perClass ? (code ?? 0) : 0);
  const names = rival ? [models[basis.model_name ?? 0], models[basis.compare_to ?? 0]] : [];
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
    pick,
  });
  const { name: axisName, scale } = scoreAxis(store);
  const overThreshold = (title: string, metrics: string[], y: Chart["y"]): Chart => ({
    title,
    x: ["Threshold", scale],
    y,
    lines: metrics.map((name, place) => ({
      name: metrics.length > 1 ? store.metric(name).title : undefined,
      style: `line${place}`,
      x: trace.thresholds,
      y: trace.series(name),
    })),
    mark: () => [isOwn ? store.frame.value.threshold : Number.NaN],
    pick,
  });
  const figure = (label: string, name: string, bounds?: ScoreReport["aucInterval"]) => {
    const values = [report, rival].flatMap((each) =>
      each ? format.rate(Number(each.figures[name])) : [],
    );
    return (
      report &&
      `${label} ${values.join(" against ")}${bounds ? ` (${bounds.map(Number).map(format.rate).join("–")})` : ""}`
    );
  };

  // An exported page has the interval whether or not it is asked for.
  const aucBounds = store.settings.show_intervals.value ? report?.aucInterval : undefined;
  const all =
    code === null
      ? [
          against("Accuracy against coverage", "coverage", "covered_accuracy"),
          overThreshold("Metrics", ["covered_accuracy", "coverage"], ["Value", UNIT]),
        ]
      : [
          against("ROC", "fpr", "recall", figure("AUC", "roc_auc", aucBounds), DIAGONAL),
          against("Precision–recall", "recall", "precision", figure("AP", "average_precision")),
          overThreshold("Metrics", ["precision", "recall", "f1"], ["Value", UNIT]),
        ];
  if (costs && isOwn) {
    const series = trace.series("cost");
    all.push(
      overThreshold(
        "Cost",
        ["cost"],
        ["Cost", linear(Math.min(0, ...series), Math.max(0, ...series))],
      ),
    );
  }
  const calibrations = [report, rival]
    .flatMap((each) => each?.calibration?.[axisName] ?? [])
    .map(unpack);
  if (calibrations.length) {
    const lines = calibrations.map((both, place) => ({
      name: names[place],
      style: `line${place}`,
      x: both.subarray(0, both.length / 2),
      y: both.subarray(both.length / 2),
    }));
    const ideal = { style: "guide", x: trace.thresholds, y: trace.thresholds };
    all.push({
      ...overThreshold(
        "Calibration",
        [],
        [code === null ? "Share correct" : "Share positive", scale],
      ),
      x: ["Score", scale],
      lines: [ideal, ...lines],
    });
  }
  return all;
}
