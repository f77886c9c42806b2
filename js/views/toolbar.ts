import { put } from "../scope";
import { button } from "../ui/controls";
import { div, when } from "../ui/dom";
import { action, menu, withCaret } from "../ui/popover";
import type { Settings } from "../wire";
import type { Context } from "./context";
import { orderMenu } from "./features/classes";
import { modelMenu } from "./features/compare";
import { moreMenu } from "./menus/more";
import { NORMALIZATIONS } from "./words";

const valuesName = (normalize: Settings["normalize"]) =>
  normalize ? NORMALIZATIONS[normalize] : "Counts";

export function toolbar(store: Context): HTMLElement {
  const { normalize } = store.settings;
  const { fillsWindow } = store.room;
  const shown = () => valuesName(normalize.value);
  return div(
    "cmw-line cmw-toolbar",
    modelMenu(store),
    menu(
      "Cell values",
      withCaret(shown),
      (own) =>
        ([null, "true", "pred", "all"] as const).map((each) =>
          action(
            own,
            valuesName(each),
            () => store.set({ normalize: each }),
            () => normalize.value === each,
          ),
        ),
      { "aria-label": () => `Cell values: ${shown()}` },
    ),
    menu("Order", withCaret("Order"), (own) => orderMenu(store, own)),
    menu("More", "⋯", (own) => moreMenu(store, own), { "aria-label": "More options" }),
    when(
      () => fillsWindow.value,
      () => button("✕", () => put(fillsWindow, false), { "aria-label": "Back to the page" }),
    ),
  );
}
