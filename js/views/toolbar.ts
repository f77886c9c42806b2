import { computed } from "@preact/signals-core";
import { segments } from "../ui/controls";
import { div, show } from "../ui/dom";
import { menu, withCaret } from "../ui/popover";
import type { Context } from "./context";
import { moreMenu } from "./menus/more";
import { orderMenu } from "./menus/order";
import { NORMALIZATIONS } from "./words";

export function toolbar(store: Context): HTMLElement {
  const options = [[null, "Count"], ...Object.entries(NORMALIZATIONS)] as ["all" | null, string][];
  // The rarest one waits in the menu until it is chosen.
  const count = computed(() => (store.settings.normalize.value === "all" ? 4 : 3));
  return div(
    "cmw-line cmw-toolbar",
    show(() =>
      segments(
        "Cell values",
        options.slice(0, count.value),
        () => store.settings.normalize.value,
        (normalize) => store.set({ normalize }),
      ),
    ),
    menu("Order", withCaret("Order"), (own) => orderMenu(store, own)),
    menu("More", "⋯", (own) => moreMenu(store, own), { "aria-label": "More options" }),
  );
}
