import { signal } from "@preact/signals-core";
import { command } from "../../state/command";
import { unpack } from "../../state/packing";
import { OUTCOMES } from "../../state/store";
import { button, entryField, parseNumber, troubleLine } from "../../ui/controls";
import { type Child, div, h, show, span, when } from "../../ui/dom";
import type { Menu } from "../../ui/popover";
import type { Arguments, Cell, Outcome } from "../../wire";
import type { Context } from "../context";
import { onceDecided } from "../questions";
import { OUTCOME_NAMES, unit } from "../words";

type Priced = Arguments["set_cost"]["outcome"];

/** A null cost is one for each row, or for a review, none of its own. */
function costField(store: Context, label: Child, outcome: Priced, cost: number | null) {
  const isReview = outcome === "abstained";
  // The field only ever shows the cost that is in use.
  const [taken, problem] = [signal(String(cost ?? (isReview ? "" : "per row"))), signal("")];
  const enter = (text: string) => {
    const typed = isReview && !text.trim() ? null : parseNumber(text || "0");
    problem.value = Number.isFinite(typed ?? 0) ? "" : `“${text}” is not a number.`;
    if (problem.value) return;
    taken.value = String(typed ?? "");
    command(store, { ask: "set_cost", with: { outcome, cost: typed } });
  };
  const field = entryField(() => taken.value, enter, {
    size: 7,
    disabled: cost === null && !isReview,
    placeholder: isReview && "as negative",
    "data-key": `cost-${outcome}`,
  });
  return [
    h("label", { class: "cmw-line" }, span("cmw-grow", label), field),
    troubleLine(() => problem.value),
  ];
}

function cellField(store: Context, label: Child, cell: Cell): Child {
  const [cells, size] = [store.scene.peek().costs?.cells, store.size.peek()];
  const cost = cells ? unpack(cells)[cell[0] * (size + 1) + cell[1]] : 0;
  return Math.max(...cell) <= size && costField(store, label, cell, cost);
}

export const costsPanel = (store: Context, menu: Menu): Child =>
  store.scene.peek().costs
    ? prices(store, menu)
    : onceDecided(store, "pos_label", () => prices(store, menu));

function prices(store: Context, { close }: Menu): Child {
  const { positive, costs } = store.scene.peek();
  const cell = store.settings.selected_cell.peek();
  const byName = (outcome: Outcome) =>
    costField(store, OUTCOME_NAMES[outcome], outcome, costs?.named ? costs.named[outcome] : 0);
  const remove = () => {
    command(store, { ask: "set_cost", with: { outcome: null, cost: 0 } });
    close();
  };
  const review = costs?.review ?? null;
  const canAbstain = review !== null || store.lines.peek().predicted.includes(store.size.peek());
  const isByCell = costs ? costs.cells : positive === null && !store.hasBackground.value;
  return div(
    "cmw-form",
    div("cmw-note", `The cost of each ${unit(store)}. A gain is negative.`),
    !isByCell
      ? [
          OUTCOMES.filter((each) => store.metric(each)).map(byName),
          canAbstain && costField(store, "To review", "abstained", review),
        ]
      : cell
        ? cellField(store, cell.map(store.name).join(" → "), cell)
        : "First select the cell of the matrix that you want to price.",
    when(
      () => store.scene.value.costs,
      () => button("Remove all costs", remove),
    ),
  );
}

export const selectedCellCost = (store: Context): Child =>
  show(() => {
    const cell = store.settings.selected_cell.value;
    const isPriced = store.hasPython && store.scene.value.costs?.cells;
    return isPriced && cell && cellField(store, `Cost per ${unit(store)}`, cell);
  });
