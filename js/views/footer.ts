import { watch } from "../scope";
import { NO_ANSWER, overdue } from "../state/remote";
import { troubleLine } from "../ui/controls";
import { div, h, redraw } from "../ui/dom";
import type { Context } from "./context";
import { selectedCellCost } from "./features/costs";
import { selectedCellCount, undoEdits } from "./features/editing";
import { intervalsQuestion, intervalsTrouble } from "./features/intervals";
import { positiveMenu } from "./questions";
import { nextSteps, sentence } from "./sentence";
import { policyName } from "./slider/words";

/** One plain sentence on the selection. Word of any trouble takes its place. */
export function footer(store: Context): HTMLElement {
  const isLate = overdue(() => store.isPending.value);
  // A passing word gives way to the sentence on a new selection.
  watch(() => {
    void store.selected.value;
    store.message.value = "";
  });
  const trouble = () => {
    if (store.link.news.value) return store.link.news.value;
    if (!isLate.value)
      return store.message.value || (store.selected.value === null ? intervalsTrouble(store) : "");
    const shown = store.scene.value.slider ? `, at ${policyName(store.frame.value.policy)}` : "";
    return `${NO_ANSWER} These numbers are from before your change${shown}.`;
  };
  return div(
    "cmw-footer",
    h("div", { class: "cmw-status", title: trouble }, troubleLine(trouble)),
    intervalsQuestion(store),
    redraw(div("cmw-sentence cmw-two-lines"), () => sentence(store)),
    redraw(div("cmw-steps"), () => nextSteps(store)),
    undoEdits(store),
    selectedCellCount(store),
    selectedCellCost(store),
    positiveMenu(store),
  );
}
