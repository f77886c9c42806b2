import { computed, signal } from "@preact/signals-core";
import { button } from "../../ui/controls";
import { type Child, div, h, redraw, when } from "../../ui/dom";
import type { Context } from "../context";
import { positiveMenu } from "../menus/positive";
import { compareTab } from "./compare";
import { curvesTab } from "./curves";
import { metricsTab } from "./metrics";
import { type Change, rowsTab } from "./rows";
import { slicesTab } from "./slices";

interface Tab {
  title: string;
  isOffered(store: Context): unknown;
  build(store: Context, change: Change): Child;
}

// To add a tab, add it here and its name to TABS in cmwidget/_widget/settings.py.
const TABS: Record<string, Tab> = {
  rows: { title: "Rows", isOffered: ({ scene }) => scene.value.hasRows, build: rowsTab },
  metrics: { title: "Metrics", isOffered: () => true, build: metricsTab },
  curves: { title: "Curves", isOffered: ({ scene }) => scene.value.slider, build: curvesTab },
  slices: {
    title: "Slices",
    isOffered: (store) => store.hasPython && store.scene.value.columns.length,
    build: slicesTab,
  },
  compare: {
    title: "Compare",
    isOffered: (store) =>
      store.scene.value.models.length > 1 && (store.hasPython || store.reference.value),
    build: compareTab,
  },
};

/** Closed until one is chosen, and a closed tab costs nothing. */
export function tabs(store: Context): Child {
  const change: Change = signal(null);
  const offered = computed(() =>
    Object.keys(TABS)
      .filter((name) => TABS[name].isOffered(store))
      .join(),
  );
  const open = computed(() =>
    offered.value.split(",").find((name) => name === store.settings.tab.value),
  );
  const list = redraw(h("div", { class: "cmw-line", role: "group", "aria-label": "Details" }), () =>
    offered.value.split(",").map((name) =>
      button(TABS[name].title, () => store.set({ tab: open.value === name ? null : name }), {
        class: "cmw-tab",
        "aria-expanded": () => open.value === name,
      }),
    ),
  );
  return [
    div(
      "cmw-tabs",
      list,
      when(
        () => !store.scene.value.doubt,
        () => positiveMenu(store),
      ),
    ),
    redraw(div("cmw-panel"), () => open.value && TABS[open.value].build(store, change)),
  ];
}
