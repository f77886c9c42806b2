import { put } from "../scope";
import { button } from "../ui/controls";
import { div, when } from "../ui/dom";
import { action, menu, withCaret } from "../ui/popover";
import type { Settings } from "../wire";
import type { Context } from "./context";
import { orderMenu } from "./features/classes";
import { modelMenu } from "./features/compare";
import { iouMenu } from "./features/matching";
import { labelsAsClasses } from "./features/multilabel";
import { stepMenu } from "./features/steps";
import { moreMenu } from "./menus/more";
import { canNormalize, hasCounts } from "./values";
import { NORMALIZATIONS } from "./words";

export function toolbar(store: Context): HTMLElement {
  const { normalize } = store.settings;
  const { fillsWindow } = store.room;
  const labels = labelsAsClasses(store);
  const valuesName = (how: Settings["normalize"]) =>
    how ? NORMALIZATIONS[how] : hasCounts(store) ? "Counts" : "As given";
  const shown = () => valuesName(normalize.value);
  return div(
    "cmw-line cmw-toolbar",
    modelMenu(store),
    stepMenu(store),
    iouMenu(store),
    menu(
      "Cell values",
      withCaret(shown),
      (own) =>
        ([null, "true", "pred", "all"] as const)
          .filter((each) => (each ? canNormalize(store, each) : !store.link.state.peek().apart))
          .map((each) =>
            action(
              own,
              valuesName(each),
              () => store.set({ normalize: each }),
              () => normalize.value === each,
            ),
          ),
      { "aria-label": () => `Cell values: ${shown()}` },
    ),
    when(
      () => store.hasPython || !store.scene.value.multilabel,
      () =>
        menu("Order", withCaret("Order"), (own) =>
          orderMenu(store.scene.value.multilabel ? labels : store, own),
        ),
    ),
    menu("More", "⋯", (own) => moreMenu(store, own), { "aria-label": "More options" }),
    when(
      () => fillsWindow.value,
      () => button("✕", () => put(fillsWindow, false), { "aria-label": "Back to the page" }),
    ),
  );
}
