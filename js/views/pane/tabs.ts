import { computed, type ReadonlySignal } from "@preact/signals-core";
import { put } from "../../scope";
import { button } from "../../ui/controls";
import { type Child, h, redraw } from "../../ui/dom";
import { onResize } from "../../ui/size";
import type { Settings } from "../../wire";
import type { Context } from "../context";
import { compareTab, openingComparison } from "../features/compare";
import { curvesTab } from "../features/curves";
import { labelsTab } from "../features/multilabel";
import { rowsTab } from "../features/rows";
import { runsTab } from "../features/runs";
import { slicesTab } from "../features/slices";
import { pastNote } from "../features/steps";
import type { GridPlan } from "../grid/measure";
import { metricsTab } from "./metrics";

interface Tab {
  title: string;
  isOffered(store: Context): unknown;
  build(store: Context, plan: ReadonlySignal<GridPlan>): Child;
  /** What else to set when the user opens it. */
  opening?(store: Context): Partial<Settings>;
}

function metricsOrLabels(store: Context, plan: ReadonlySignal<GridPlan>): Child {
  const isMultilabel = computed(() => store.scene.value.multilabel !== null);
  return isMultilabel.value ? labelsTab(store) : metricsTab(store, plan);
}

// To add a tab, add it here and its name to the values of the `tab` trait.
const TABS: Record<string, Tab> = {
  metrics: { title: "Metrics", isOffered: () => true, build: metricsOrLabels },
  rows: { title: "Rows", isOffered: ({ scene }) => scene.value.hasRows, build: rowsTab },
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
    opening: openingComparison,
  },
  runs: { title: "Runs", isOffered: ({ link }) => link.state.value.along.length, build: runsTab },
};

const OF_ANY_STEP = ["metrics", "runs"];

function moveAlongTabs(event: KeyboardEvent) {
  const tabs = [...(event.currentTarget as Element).children] as HTMLElement[];
  const place = tabs.indexOf(event.target as HTMLElement);
  const next = { ArrowRight: place + 1, ArrowLeft: place - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  tabs.at(next % tabs.length)?.focus();
}

/** One tab shows at a time, and the others cost nothing. */
export function pane(store: Context, plan: ReadonlySignal<GridPlan>): HTMLElement {
  const offered = computed(() =>
    Object.keys(TABS)
      .filter((name) => TABS[name].isOffered(store))
      .join(),
  );
  const open = computed(
    () => offered.value.split(",").find((name) => name === store.settings.tab.value) ?? "metrics",
  );
  const isSpread = computed(() => plan.value.isSpread);
  const isShown = (name: string) => open.value === name && !isSpread.value;
  const tab = (name: string) => {
    // Closing the open tab gives a large grid its room back.
    const choose = () =>
      store.set(isShown(name) ? { tab: null } : { ...TABS[name].opening?.(store), tab: name });
    return button(TABS[name].title, choose, {
      class: "cmw-tab",
      role: "tab",
      "data-key": name,
      tabindex: () => (open.value === name ? 0 : -1),
      "aria-selected": () => isShown(name),
    });
  };
  const list = h("div", {
    class: "cmw-tabs",
    role: "tablist",
    "aria-label": "Details",
    onkeydown: moveAlongTabs,
  });
  const panel = h("div", {
    class: "cmw-panel",
    role: "tabpanel",
    "aria-label": () => TABS[open.value].title,
  });
  onResize(panel, (_, height) => put(store.room.panelHeight, height));
  return h(
    "div",
    { class: "cmw-pane", "data-yields": () => isSpread.value },
    redraw(list, () => offered.value.split(",").map(tab)),
    redraw(panel, () =>
      !OF_ANY_STEP.includes(open.value) && store.steps.isPast.value
        ? pastNote(store)
        : TABS[open.value].build(store, plan),
    ),
  );
}
