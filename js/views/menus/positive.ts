import { command } from "../../state/command";
import { unpack } from "../../state/packing";
import { named } from "../../ui/controls";
import { show, span } from "../../ui/dom";
import { action, heading, menu, withCaret } from "../../ui/popover";
import type { Context } from "../context";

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
