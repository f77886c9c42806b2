import { computed } from "@preact/signals-core";
import { unpack } from "../state/stops";
import { named, segments } from "../ui/controls";
import { div, show, span } from "../ui/dom";
import { action, heading, menu, withCaret } from "../ui/popover";
import type { Context } from "./context";
import { command } from "./menus/command";
import { moreMenu } from "./menus/more";
import { orderMenu } from "./menus/order";

export const NORMALIZATIONS = { true: "% of actual", pred: "% of predicted", all: "% of all" };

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

/** Which of two classes is positive, where that is a choice. */
export function positiveMenu(store: Context): HTMLElement {
  return show(() => {
    const { positive, assumed, positiveChoices } = store.scene.value;
    const choices = [...unpack(positiveChoices)];
    if (positive === null || choices.length !== 2) return null;
    const label = [
      span("cmw-clip", "Positive: ", named(store.name(positive))),
      assumed && " (assumed)",
    ];
    if (!store.hasPython) return span("cmw-note cmw-pair", label);
    return menu(
      "Positive class",
      withCaret(label),
      (own) => [
        heading("The class to be found"),
        choices.map((code) =>
          action(
            own,
            store.name(code),
            () =>
              code === positive
                ? command(store, { ask: "confirm_positive" })
                : store.set({ pos_label: code }),
            () => code === positive,
          ),
        ),
      ],
      { class: "cmw-button cmw-quiet" },
    );
  });
}
