import { computed } from "@preact/signals-core";
import { range } from "../numbers";
import { confusions } from "../state/ranking";
import { OUTCOMES, outcomeOf } from "../state/store";
import { button, strong } from "../ui/controls";
import { type Child, div, h, redraw, span } from "../ui/dom";
import * as format from "../ui/format";
import type { Cell } from "../wire";
import type { Context } from "./context";
import { pointing } from "./explain";
import { asFinding, findingButton } from "./finding";
import { cellCostField } from "./menus/costs";
import { valueText } from "./values";
import { OUTCOME_MEANINGS, OUTCOME_NAMES } from "./words";

const MOST_NEIGHBOURS = 9;

/** A name that is a number cannot stand next to a count, as in "5 of 121 3 rows". */
function rowsOf(store: Context, code: number): Child {
  const name = store.name(code);
  return /^\W?\d/.test(name) ? ["rows of class ", strong(name)] : [strong(name), " rows"];
}

/** What a cell holds, in a plain sentence. */
export function cellSentence(store: Context, cell: Cell): Child {
  const [actual, predicted] = cell;
  const size = store.size.value;
  const share = () => {
    const { now } = store.sheet.value;
    return [store.sheet.value.count(cell), now.rowTotals[store.lines.value.of[actual]]];
  };
  const back = () => store.sheet.value.count([predicted, actual]);
  const fate =
    predicted === size
      ? "got no prediction."
      : actual > size && predicted > size
        ? "were predicted as a class out of focus, rightly or not."
        : [
            actual === predicted ? "were correctly predicted " : "were predicted ",
            strong(store.name(predicted)),
            ".",
          ];
  const outcome = store.outcome(cell);
  return [
    outcome && `${OUTCOME_MEANINGS[outcome]}: `,
    () => `${share().map(format.count).join(" of ")} `,
    rowsOf(store, actual),
    () => ` (${format.percent(share()[0] / share()[1])}) `,
    fate,
    size > 2 &&
      actual !== predicted &&
      predicted !== size &&
      span("cmw-note", () => ` The other way round: ${format.count(back())}.`),
  ];
}

function classPanel(store: Context, code: number): Child {
  const figure = (metric: string) => () => valueText(store, store.metric(metric), code);
  const quarters = OUTCOMES.map((outcome) =>
    h(
      "div",
      {
        class: `cmw-quarter cmw-${outcome}`,
        tabindex: 0,
        ...pointing(store, null, () => (cell) => 2 * Number(outcomeOf(cell, code) === outcome)),
      },
      span("", `${OUTCOME_NAMES[outcome]} (${outcome.toUpperCase()})`),
      h("b", {}, figure(outcome)),
    ),
  );
  const neighbours = (caption: string, side: number) => {
    const found = computed(() => confusions(store, 3, (...cell) => cell[side] === code));
    const chip = (rank: number) =>
      findingButton(store, () => {
        const each = found.value[rank];
        const other = each && store.name(each.cell[1 - side]);
        return each && { ...asFinding(store, each), names: side ? [other, ""] : ["", other] };
      });
    return div("", div("cmw-note", caption), div("cmw-chips", range(3).map(chip)));
  };
  const focusOnNeighbours = () => {
    const near = confusions(store, 2 * MOST_NEIGHBOURS, (...cell) => cell.includes(code));
    const codes = new Set([code, ...near.flatMap(({ cell }) => cell)]);
    store.set({ focus_labels: [...codes].slice(0, MOST_NEIGHBOURS + 1) });
  };
  return [
    div(
      "cmw-line",
      span(
        "",
        figure("tp"),
        " of ",
        figure("support"),
        " ",
        rowsOf(store, code),
        " were found, and ",
        figure("fp"),
        " other rows were taken for it.",
      ),
      store.size.value > MOST_NEIGHBOURS + 1 &&
        button("Focus on its neighbours", focusOnNeighbours),
    ),
    div(
      "cmw-class",
      h(
        "div",
        { class: "cmw-quarters", role: "group", "aria-label": "This class against the rest" },
        quarters,
      ),
      store.size.value > 2 &&
        div(
          "cmw-neighbours",
          neighbours("It is mistaken for", 0),
          neighbours("Mistaken for it", 1),
        ),
    ),
  ];
}

export function selection(store: Context): HTMLElement {
  return redraw(h("div", { class: "cmw-selection" }), () => {
    const [cell, code] = [store.settings.selected_cell.value, store.settings.selected_class.value];
    if (cell)
      return div(
        "cmw-line",
        span("cmw-sentence", cellSentence(store, cell)),
        cellCostField(store, cell),
      );
    return code === null
      ? div("cmw-note cmw-hint", "Click a cell or a class to select it, or point at a metric.")
      : classPanel(store, code);
  });
}
