import { computed, signal } from "@preact/signals-core";
import { range } from "../../numbers";
import { put, watch } from "../../scope";
import { remote } from "../../state/remote";
import { answered, searchField } from "../../ui/controls";
import { type Child, div, h, show, when } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Host } from "../../wire";
import type { Context } from "../context";
import { footer } from "../footer";
import { headline } from "../headline";
import { notices } from "../notices";
import { averagesTable } from "../pane/all-metrics";
import { classTable } from "../pane/class-table";
import { shortcutButton } from "../pane/shortcut";
import { slider } from "../slider/slider";

const COUNTS = ["tp", "fp", "fn", "tn"];
const LISTED = 6;

/** Several labels per row: a list of labels, each of which opens as an ordinary binary view. */
export function multilabel(store: Context, app: (host: Host) => HTMLElement): Child {
  const mixUps = remote(store.link, () => ({
    ask: "mix_ups",
    settings: { ...store.atThreshold(), selected_class: store.settings.selected_class.value },
  }));
  const metrics = () => [
    ...COUNTS.map(store.metric),
    ...store.shownMetrics.value.filter(({ name }) => !COUNTS.includes(name)),
  ];
  const search = signal("");
  const perRow = h(
    "tr",
    { "aria-busy": () => !mixUps.isCurrent.value },
    h("th", { scope: "row" }, "Per row"),
    ["precision", "recall", "", "f1"].map((name) =>
      h("td", {}, () =>
        name && mixUps.answer.value ? format.rate(Number(mixUps.answer.value.rows[name])) : "",
      ),
    ),
  );
  const pair = (rank: number) =>
    shortcutButton(store, `pair-${rank}`, () => {
      const found = mixUps.answer.value?.pairs[rank];
      return (
        found && {
          target: found[0],
          names: [store.name(found[0]), store.name(found[1])],
          figure: format.count(found[2]),
        }
      );
    });
  return div("cmw-card cmw-labels", [
    headline(store),
    notices(store),
    searchField(search),
    classTable(store, metrics, search),
    when(
      () => store.scene.value.slider,
      () => slider(store),
    ),
    footer(store),
    detail(store, app),
    div(
      "cmw-overall",
      div(
        "cmw-grow",
        div("cmw-heading", "Missed → predicted instead"),
        answered(mixUps, div("cmw-list", range(LISTED).map(pair))),
      ),
      show(() => [averagesTable(store), h("table", {}, perRow)]),
    ),
  ]);
}

function detail(store: Context, app: (host: Host) => HTMLElement): Child {
  const id = computed(() => store.link.exact.value.detail?.id);
  const host = signal<Host | undefined>();
  watch(() => {
    const wanted = id.value;
    host.value = undefined;
    if (wanted)
      store.link.host.widget_manager
        ?.get_model(wanted)
        .then((found) => wanted === id.value && put(host, found));
  });
  const isOpen = computed(
    () => store.settings.selected_class.value === store.link.exact.value.detail?.code,
  );
  return show(() => isOpen.value && host.value && app(host.value));
}
