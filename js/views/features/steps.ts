// A training run: its metrics by step, and the way to any step's matrix.

import { computed, signal } from "@preact/signals-core";
import type { Step } from "../../state/steps";
import { link, strong } from "../../ui/controls";
import { type Child, div, h, redraw, when } from "../../ui/dom";
import * as format from "../../ui/format";
import { action, menu, withCaret } from "../../ui/popover";
import type { Trend, TrendLine } from "../../ui/trend";
import type { Cell } from "../../wire";
import type { Context } from "../context";
import { write } from "../values";
import { counted } from "../words";
import { cellName, classInView, metricCalled, metricChoice, stackedCharts } from "./run-charts";

/** More lines than this cannot be named at their ends. */
const MOST_NAMED = 8;

function countIn(store: Context, { table }: Step, cell: Cell): number {
  if (!table) return Number.NaN;
  const [{ of }, { actual, predicted, counts, thresholds }] = [store.lines.value, table.stops];
  let sum = 0;
  actual.forEach((code, place) => {
    if (of[code] === of[cell[0]] && of[predicted[place]] === of[cell[1]])
      sum += counts[place * thresholds.length + table.stop];
  });
  return sum;
}

export function stepsPanel(store: Context, chooser: Child): Child {
  const { steps, settings, scene } = store;
  const pointed = signal<number | null>(null);
  const code = computed(() => classInView(store));
  const has = (name: string) => steps.own.peek().at(-1)?.figures.stops.series(name).length;
  const metric = computed(() => {
    const usual = scene.value.multilabel ? "micro_f1" : scene.value.unit.leading[0];
    const names = [
      settings.runs_metric.value ?? "",
      store.positive.value === null || scene.value.unit.holder ? "" : "f1",
      usual,
    ];
    void steps.own.value;
    return names
      .map((name) => metricCalled(store, name))
      .find((each) => each && has(each.name) && (code.value !== null || !each.perClass));
  });
  const charts = (): Trend[] => {
    const [own, shown, cell] = [steps.own.value, metric.value, settings.selected_cell.value];
    if (!shown) return [];
    const { models } = scene.value;
    const chart = (title: string, lines: TrendLine[], text: (value: number) => string): Trend => ({
      title,
      lines,
      pointed,
      isJoined: true,
      isScrubbed: true,
      isFromZero: text === format.count,
      label: (place) => `${text(lines[0].y[place])} at step ${own[place].number}`,
      current: () => own.findIndex(({ number }) => number === steps.shown.value),
      choose: (place) => steps.canShow(own[place]) && steps.show(own[place].number),
    });
    const line = (run: number, tone: TrendLine["tone"], value: (step: Step) => number) => ({
      name: run === steps.run.value || models.length <= MOST_NAMED ? models[run] : undefined,
      tone,
      x: steps.all.value[run].map(({ number }) => number),
      y: steps.all.value[run].map(value),
    });
    const figure = ({ figures }: Step) =>
      figures.value(shown.name, shown.perClass ? (code.value ?? 0) : 0);
    const others = steps.all.value.flatMap((_, run) =>
      run === steps.run.value ? [] : [line(run, "grey", figure)],
    );
    const found = [
      chart(shown.title, [line(steps.run.value, "blue", figure), ...others], write(shown)),
    ];
    if (cell && own[0].table) {
      const counts = line(steps.run.value, "orange", (step) => countIn(store, step, cell));
      found.push(chart(cellName(store, cell), [counts], format.count));
    }
    return found;
  };
  const note = () => {
    if (!steps.own.value.length) return "This run has no steps.";
    const wanted = metricCalled(store, settings.runs_metric.value ?? "");
    if (wanted && wanted.name !== metric.value?.name)
      return wanted.perClass && code.value === null
        ? `Select a class to see its ${wanted.title}.`
        : `These steps have no ${wanted.title}.`;
    if (scene.value.multilabel) return "A multilabel model keeps only the summary of each step.";
    if (!steps.canShow(steps.own.value[0]))
      return "This page has no past counts, so that no row’s weight or amount can be worked out.";
    const more = settings.selected_cell.value ? "" : " Select a cell to follow it.";
    return `Drag along a line to see each step.${more}`;
  };
  return [
    div(
      "cmw-controls cmw-choices",
      chooser,
      metricChoice(
        store,
        () => [metric.value?.name, code.value],
        (each) => has(each.name),
      ),
    ),
    stackedCharts(charts),
    div("cmw-note cmw-about cmw-below", note),
  ];
}

/** Which step is shown. It keeps its width, so that scrubbing moves nothing. */
export function stepMenu(store: Context): Child {
  const { steps } = store;
  const name = () => (steps.shown.value === null ? "Latest" : `Step ${steps.shown.value}`);
  const longest = () =>
    steps.own.value.reduce((most, { number }) => Math.max(most, `${number}`.length), 1);
  const label = () => h("span", { style: () => `min-width:${Math.min(longest(), 8) + 4}ch` }, name);
  return when(
    () => steps.own.value.some(steps.canShow),
    () =>
      menu(
        "Step",
        withCaret(label()),
        (own) =>
          redraw(div("cmw-list"), () =>
            [
              ...(steps.latest.value === null ? [null] : []),
              ...steps.own.value.map(({ number }) => number).reverse(),
            ].map((number) =>
              action(
                own,
                number === null ? "Latest" : `Step ${number}`,
                () => steps.show(number),
                () => steps.shown.value === number,
              ),
            ),
          ),
        { "aria-label": name },
      ),
  );
}

/** In the place of whatever needs rows or scores. */
export const pastNote = (store: Context, kind = "") =>
  div(
    `cmw-past cmw-note ${kind}`,
    div(
      "",
      () => `Step ${store.steps.past.value?.name}. A past step keeps its counts, but no rows.`,
    ),
    link("Back to the latest", () => store.steps.show(null)),
  );

/** What became of the selected cell, while its line is in view. */
export function trendSentence(store: Context, cell: Cell): Child {
  const { steps, settings } = store;
  const isInView = computed(
    () =>
      settings.tab.value === "runs" &&
      store.link.state.value.along[settings.runs_by.value ?? 0]?.kind === "steps" &&
      steps.own.value.length > 1 &&
      steps.shown.value !== null &&
      !store.scene.value.slice &&
      Boolean(steps.own.value[0].table),
  );
  const words = () => {
    const [first] = steps.own.value;
    if (!first) return "";
    const [from, now] = [countIn(store, first, cell), store.sheet.value.count(cell)];
    const start = `${counted(store, from)} at step ${first.number}`;
    if (steps.shown.value === first.number) return ` had ${start}.`;
    const end = `${format.count(now)} at step ${steps.shown.value}.`;
    return now === from
      ? ` had ${start}, and ${end}`
      : ` ${now < from ? "fell" : "rose"} from ${start} to ${end}`;
  };
  return isInView.value && [strong(cellName(store, cell)), words];
}
