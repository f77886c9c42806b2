import { batch, computed } from "@preact/signals-core";
import { div, h, show, when } from "../ui/dom";
import { onResize } from "../ui/size";
import type { Context } from "./context";
import { labelFindings } from "./features/multilabel";
import { pastNote } from "./features/steps";
import { filters } from "./filters";
import { matrix } from "./grid/matrix";
import { bandHeight, planGrid } from "./grid/measure";
import { findings } from "./pane/findings";
import { pane } from "./pane/tabs";
import { slider } from "./slider/slider";

/** The matrix and its slider, and beside or below them the pane with the tabs. */
export function body(store: Context): HTMLElement {
  const { room } = store;
  const plan = computed(() => planGrid(store));
  const isMultilabel = computed(() => store.scene.value.multilabel !== null);
  const area = div(
    "cmw-area",
    matrix(store, plan),
    when(
      () => plan.value.hasFindings,
      () => div("cmw-band", isMultilabel.value ? labelFindings(store) : findings(store)),
    ),
  );
  onResize(area, (_, height) =>
    batch(() => {
      room.gridHeight.value = height;
      room.gridTop.value = area.offsetTop;
    }),
  );
  return h(
    "div",
    {
      class: "cmw-panes",
      style: () => `--pane:${room.pane.value}px;--band:${bandHeight(store)}px`,
    },
    div(
      "cmw-left",
      filters(store),
      area,
      when(
        () => store.scene.value.slider,
        () =>
          show(() => (store.steps.isPast.value ? pastNote(store, "cmw-slider") : slider(store))),
      ),
    ),
    pane(store, plan),
  );
}
