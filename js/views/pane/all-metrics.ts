import { signal } from "@preact/signals-core";
import { named, scrolling } from "../../ui/controls";
import { type Child, div, h, show, span } from "../../ui/dom";
import { withArrowKeys } from "../../ui/roving";
import type { Metric } from "../../wire";
import type { Context } from "../context";
import { explaining } from "../explain";
import { intervalsNote } from "../features/intervals";
import { withAside } from "../values";
import { arePixels } from "../words";
import { classTable, valueCell } from "./class-table";

const AVERAGES = ["macro", "micro", "weighted"];

const averagedIn = (store: Context) =>
  arePixels(store)
    ? ["jaccard", "f1", "precision", "recall"]
    : ["precision", "recall", "specificity", "f1"];

function table(titles: Child[], rows: Child): HTMLElement {
  const head = titles.map((title) => h("th", { scope: "col" }, title));
  const element = h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
  element.querySelector("td")?.setAttribute("tabindex", "0");
  return withArrowKeys(element);
}

export function averagesTable(store: Context, ...moreRows: Child[]): Child {
  const averaged = store.offered(averagedIn(store));
  const row = (how: string) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, how[0].toUpperCase() + how.slice(1)),
      averaged.map(({ name }) => valueCell(store, store.metric(`${how}_${name}`), null)),
    );
  const titles = averaged.map(({ title }) => title);
  return div(
    "cmw-averages",
    div("cmw-caption", "Averages"),
    table([span("cmw-unseen", "Average"), ...titles], [AVERAGES.map(row), moreRows]),
  );
}

export const tiles = (store: Context, metrics: Metric[]) =>
  div(
    "cmw-tiles",
    metrics.map((metric) =>
      h(
        "div",
        {
          class: "cmw-figure",
          tabindex: 0,
          "data-metric": metric.name,
          ...explaining(store, metric, null),
        },
        div("cmw-note cmw-clip", metric.title),
        div("", withAside(store, metric, null)),
      ),
    ),
  );

/** With few classes, each is a column and each metric a row. */
function byMetric(store: Context, metrics: Metric[]): Child {
  const row = (metric: Metric) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row", tabindex: -1, ...explaining(store, metric, store.scene.value.positive) },
        metric.title,
      ),
      store.order.value.map((code) => valueCell(store, metric, code)),
    );
  const names = store.order.value.map((code) => div("cmw-clip", named(store.name(code))));
  return div("cmw-by-metric", table(["Metric", ...names], metrics.map(row)));
}

/** Every metric there is: overall, averaged, and of each class. */
export function allMetrics(store: Context): Child {
  const listed = () => store.scene.value.metrics.filter(({ sentence }) => sentence);
  const perClass = () => listed().filter((metric) => metric.perClass);
  const isUseful = ({ name, perClass }: Metric) => {
    if (
      perClass ||
      AVERAGES.some((how) => averagedIn(store).some((each) => name === `${how}_${each}`))
    )
      return false;
    if (name.endsWith("_kappa")) return store.size.value > 2 && store.size.value <= 24;
    return (
      !/^cover|^abstained/.test(name) || store.lines.value.predicted.includes(store.size.value)
    );
  };
  const notes = () => {
    const { zeroDivision } = store.scene.value;
    const fate = Number.isNaN(Number(zeroDivision)) ? "is skipped" : `counts as ${zeroDivision}`;
    return `A dash is undefined (0/0). In averages it ${fate}. ${intervalsNote(store)}`;
  };
  return scrolling(
    "All metrics",
    div(
      "cmw-all",
      show(() => [
        div("cmw-overall", tiles(store, listed().filter(isUseful)), averagesTable(store)),
        div("cmw-note", notes),
        store.size.value <= 3
          ? byMetric(store, perClass())
          : classTable(store, perClass, signal("")),
      ]),
    ),
  );
}
