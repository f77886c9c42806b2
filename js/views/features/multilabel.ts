// Several labels to a row. The grid is the table of one label, or of all pooled, and the pane lists them.

import { computed, signal } from "@preact/signals-core";
import { range } from "../../numbers";
import { put } from "../../scope";
import { boundsIn } from "../../state/bounds";
import { command } from "../../state/command";
import { type Remote, remote } from "../../state/remote";
import { Frame, Series } from "../../state/stops";
import { answered, chip, scrolling, searchField, segments, strong } from "../../ui/controls";
import { type Child, div, h, show, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Answers, Metric } from "../../wire";
import type { Context } from "../context";
import { FEW_CLASSES, fitMetrics } from "../grid/measure";
import { averagesTable } from "../pane/all-metrics";
import { classTable, NAME_WIDTH } from "../pane/class-table";
import { shortcutButton } from "../pane/shortcut";
import { isPooled } from "../words";

const LISTS = ["Labels", "Counts", "Mix-ups"];
const LEADING = ["micro_f1", "macro_f1", "micro_precision", "micro_recall"];
const FINDINGS = 5;
const COUNTS = ["tp", "fp", "fn", "tn"];

const openLabel = (store: Context, code: number | null) =>
  command(store, { ask: "open_label", with: { code } });

/** The labels in the place of classes, so that the views of classes can list and explain them. */
export function labelsAsClasses(store: Context): Context {
  const names = computed(() => store.scene.value.multilabel?.names ?? []);
  const open = computed(() => store.labels.value?.wanted ?? null);
  // As text, since every gesture brings the same order in a new array.
  const order = computed(() => JSON.stringify(store.labels.value?.order ?? []));
  const none = signal(null);
  return {
    ...store,
    scene: computed(() => ({
      ...store.scene.value,
      ...store.scene.value.multilabel,
      positive: null,
      costs: null,
      unit: { ...store.scene.value.unit, leading: LEADING },
    })) as Context["scene"],
    // Only the metrics of a frame are read here, and never its cells.
    frame: computed(() => store.labels.value?.metrics ?? store.frame.value) as Context["frame"],
    size: computed(() => names.value.length),
    order: computed(() => JSON.parse(order.value)),
    name: (code) => names.value[code] ?? "",
    settings: {
      ...store.settings,
      selected_class: open,
      focus_labels: none,
      pinned_threshold: none,
    },
    selected: open,
    select: (code) => void openLabel(store, code === open.value ? null : (code as number)),
    set: ({ labels = [] }) => void command(store, { ask: "order_labels", with: { codes: labels } }),
    positive: none,
    reference: computed(() => {
      const rival = store.exact.value?.rivalLabels;
      return rival ? new Frame(new Series(rival), 0) : null;
    }) as Context["reference"],
    intervals: store.labelIntervals,
    interval: boundsIn(store.labelIntervals.answer),
    emphasis: signal(null),
  };
}

/** What tests and averages are of: where labels are pooled, the labels and not their pairs. */
export const judged = (store: Context) => (isPooled(store) ? labelsAsClasses(store) : store);

export const canJudgeBy = (store: Context, { name }: Metric) =>
  !isPooled(store) || /^(micro|macro|weighted)_/.test(name);

const askMixUps = (store: Context) =>
  remote(store.link, () => ({ ask: "mix_ups", settings: store.atThreshold() }));

function mixUpList(
  labels: Context,
  mixUps: Remote<Answers["mix_ups"]>,
  most = Number.POSITIVE_INFINITY,
): Child {
  const pairs = () => mixUps.answer.value?.pairs ?? [];
  const pair = (rank: number) => () => {
    const found = pairs()[rank];
    return (
      found && {
        target: found[0],
        names: [labels.name(found[0]), labels.name(found[1])],
        figure: format.count(found[2]),
        share: found[2] / pairs()[0][2],
      }
    );
  };
  const count = computed(() => Math.min(most, pairs().length));
  const caption = () =>
    mixUps.answer.value && !count.value
      ? "No label is predicted in place of another"
      : "Missed → predicted instead";
  const entries = () =>
    range(count.value).map((rank) => shortcutButton(labels, `pair-${rank}`, pair(rank), true));
  return [div("cmw-caption", caption), answered(mixUps, scrolling("Mix-ups", show(entries)))];
}

/** What stands under the grid where there is no slider. */
export const labelFindings = (store: Context) =>
  mixUpList(labelsAsClasses(store), askMixUps(store), FINDINGS);

/** The means over rows of each row's own precision, recall and F1. */
const perRow = (labels: Context, mixUps: Remote<Answers["mix_ups"]>) =>
  h(
    "tr",
    { "aria-busy": () => !mixUps.isCurrent.value },
    h("th", { scope: "row" }, "Per row"),
    ["precision", "recall", "", "f1"].map((name) =>
      h(
        "td",
        {},
        span("cmw-value", () =>
          name && mixUps.answer.value ? format.rate(Number(mixUps.answer.value.rows[name])) : "",
        ),
        show(() => {
          const change = Number(mixUps.answer.value?.rows[`change of ${name}`]);
          if (!Number.isNaN(change)) {
            const tone = change !== 0 && (change > 0 ? "better" : "worse");
            return h(
              "span",
              { class: "cmw-aside", "data-tone": tone },
              format.change(change, format.rate),
            );
          }
          const bounds = labels.interval(`samples_${name}`);
          return bounds && span("cmw-aside", bounds.map(format.rate).join("–"));
        }),
      ),
    ),
  );

/** The Metrics tab. A click on a label opens its table. */
export function labelsTab(store: Context): Child {
  const labels = labelsAsClasses(store);
  const [search, list] = [signal(""), signal(LISTS[0])];
  const mixUps = askMixUps(store);
  const metrics = () =>
    list.value === "Counts"
      ? COUNTS.map(store.metric)
      : fitMetrics(labels, store.room.pane.value - NAME_WIDTH);
  const ownThreshold = (code: number) =>
    span("cmw-note", () => {
      const own = store.labels.value?.ownThresholds[code];
      return own === undefined ? "" : ` ≥ ${format.threshold(Number(own))}`;
    });
  const showsMixUps = computed(() => list.value === "Mix-ups");
  const isSearched = computed(() => labels.size.value > FEW_CLASSES && !showsMixUps.value);
  const wanted = computed(() => (isSearched.value ? search.value : ""));
  return [
    div(
      "cmw-controls",
      searchField(search, { placeholder: "Search", hidden: () => !isSearched.value }),
      segments(
        "List",
        LISTS.map((name) => [name, name]),
        () => list.value,
        (name) => put(list, name),
      ),
    ),
    show(() =>
      showsMixUps.value
        ? mixUpList(labels, mixUps)
        : classTable(labels, metrics, wanted, { title: "Label", note: ownThreshold }),
    ),
    div("cmw-band cmw-of-labels", averagesTable(labels, perRow(labels, mixUps))),
  ];
}

/** Whose table the grid is, with the ways back to all labels and to their shared threshold. */
export function labelChips(store: Context): Child {
  const labels = labelsAsClasses(store);
  const opened = computed(() => store.scene.value.multilabel?.opened ?? null);
  const hasOwn = computed(() => String(opened.value) in (store.labels.value?.ownThresholds ?? {}));
  const shape = () =>
    `${format.plural(labels.frame.value.value("n"), "row")} × ${format.plural(labels.size.value, "label")}`;
  return show(() => {
    const code = opened.value;
    if (code === null) return span("cmw-pooled cmw-clip", h("b", {}, "All labels pooled: "), shape);
    const reset = () => command(store, { ask: "reset_label", with: { code } });
    return [
      chip(
        strong(labels.name(code)),
        "Back to all labels",
        store.hasPython && (() => openLabel(store, null)),
      ),
      hasOwn.value &&
        chip("Own threshold", "Back to the shared threshold", store.hasPython && reset),
      span("cmw-note cmw-clip", shape),
    ];
  });
}
