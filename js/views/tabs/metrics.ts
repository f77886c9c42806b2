import { named, scrolling } from "../../ui/controls";
import { type Child, div, h, show } from "../../ui/dom";
import type { Metric } from "../../wire";
import type { Context } from "../context";
import { explaining } from "../explain";
import { withAside } from "../values";
import { classTable, valueCell } from "./class-table";

const AVERAGES = ["macro", "micro", "weighted"];
const AVERAGED = ["precision", "recall", "specificity", "f1"];

const headers = (titles: Child[]) =>
  h(
    "thead",
    {},
    h(
      "tr",
      {},
      titles.map((title) => h("th", { scope: "col" }, title)),
    ),
  );

export function averagesTable(store: Context, ...moreRows: Child[]): HTMLElement {
  const row = (how: string) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, how[0].toUpperCase() + how.slice(1)),
      AVERAGED.map((name) => valueCell(store, store.metric(`${how}_${name}`), null)),
    );
  const counted = Number(store.scene.value.zeroDivision);
  return div(
    "",
    scrolling(
      "Averages",
      h(
        "table",
        {},
        headers(["Average", ...AVERAGED.map((name) => store.metric(name).title)]),
        h("tbody", {}, AVERAGES.map(row), moreRows),
      ),
    ),
    div(
      "cmw-note",
      `A dash is undefined (0/0). In averages it ${Number.isNaN(counted) ? "is skipped" : `counts as ${counted}`}.`,
    ),
  );
}

/** With few classes, a row for each metric has room to say what it means. */
function glossary(store: Context, metrics: Metric[]): Child {
  const row = (metric: Metric) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row", tabindex: 0, ...explaining(store, metric, store.scene.value.positive) },
        metric.title,
      ),
      store.order.value.map((code) => valueCell(store, metric, code)),
      store.width.value > 700 && h("td", { class: "cmw-words cmw-note" }, metric.sentence),
    );
  const titles = [
    "Metric",
    ...store.order.value.map((code) => named(store.name(code))),
    ...(store.width.value > 700 ? [h("div", { class: "cmw-words" }, "What it says")] : []),
  ];
  return scrolling(
    "Metrics by class",
    h("table", {}, headers(titles), h("tbody", {}, metrics.map(row))),
  );
}

export function metricsTab(store: Context): Child {
  const listed = () => store.scene.value.metrics.filter(({ sentence }) => sentence);
  const perClass = () => listed().filter((metric) => metric.perClass);
  const isUseful = ({ name, perClass }: Metric) => {
    if (perClass || AVERAGES.some((how) => AVERAGED.some((each) => name === `${how}_${each}`)))
      return false;
    if (name.endsWith("_kappa")) return store.size.value > 2 && store.size.value <= 24;
    return (
      !/^cover|^abstained/.test(name) || store.lines.value.predicted.includes(store.size.value)
    );
  };
  const tile = (metric: Metric) =>
    h(
      "div",
      {
        class: "cmw-figure",
        tabindex: 0,
        "data-metric": metric.name,
        ...explaining(store, metric, null),
      },
      div("cmw-note", metric.title),
      div("", withAside(store, metric, null)),
    );
  const weights = {
    whole: "Whole weights count as repeated rows.",
    fractional: "Intervals allow for the spread of the weights.",
  };
  return [
    show(() =>
      div(
        "cmw-overall",
        div("cmw-tiles", listed().filter(isUseful).map(tile)),
        averagesTable(store),
      ),
    ),
    show(() => (store.size.value <= 3 ? glossary(store, perClass()) : classTable(store, perClass))),
    div(
      "cmw-note",
      () =>
        (store.settings.show_intervals.value &&
          store.scene.value.weights &&
          weights[store.scene.value.weights]) ||
        "",
    ),
  ];
}
