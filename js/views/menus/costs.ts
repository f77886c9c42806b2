import { unpack } from "../../state/stops";
import { OUTCOMES } from "../../state/store";
import { parseNumber } from "../../ui/controls";
import { type Child, div, h, show, span } from "../../ui/dom";
import type { Cell, Outcome } from "../../wire";
import type { Context } from "../context";
import { OUTCOME_NAMES } from "../grid/cell";
import { command } from "./command";

function costField(store: Context, label: string, outcome: Outcome | Cell, cost: number | null) {
  const onchange = () => {
    const typed = parseNumber(field.value || "0");
    if (Number.isFinite(typed)) command(store, { ask: "set_cost", with: { outcome, cost: typed } });
    else store.message.value = `“${field.value}” is not a cost. Type a number; a gain is negative.`;
  };
  const field = h("input", {
    size: 7,
    value: cost ?? "per row",
    disabled: cost === null,
    "data-key": `cost-${outcome}`,
    onchange,
  });
  return h("label", { class: "cmw-line" }, span("cmw-grow", label), field);
}

export function costsPanel(store: Context): Child {
  const { positive, costs } = store.scene.peek();
  if (costs?.cells || (positive === null && !costs)) {
    const begin = () => command(store, { ask: "set_cost", with: { outcome: [0, 0], cost: 0 } });
    if (!costs) begin();
    return div("cmw-form", "Select a cell of the matrix to set what each of its rows costs.");
  }
  return div(
    "cmw-form",
    div("cmw-note", "The cost of each row. A gain is negative."),
    OUTCOMES.map((outcome) =>
      costField(
        store,
        OUTCOME_NAMES[outcome].split(" · ")[0],
        outcome,
        costs?.named ? costs.named[outcome] : 0,
      ),
    ),
  );
}

export function cellCostField(store: Context, cell: Cell): Child {
  return show(() => {
    const [cells, size] = [store.scene.value.costs?.cells, store.size.value];
    if (!cells || !store.hasPython || Math.max(...cell) > size) return null;
    return costField(store, "Cost per row", cell, unpack(cells)[cell[0] * (size + 1) + cell[1]]);
  });
}
