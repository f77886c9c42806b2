import { computed } from "@preact/signals-core";
import { isSamePolicy } from "../state/policy";
import { link, named, strong } from "../ui/controls";
import { type Child, span, when } from "../ui/dom";
import * as format from "../ui/format";
import type { Cell } from "../wire";
import type { Context } from "./context";
import { neighboursLink } from "./features/classes";
import { pinLink } from "./features/compare";
import { isEditable } from "./features/editing";
import { goalLink } from "./features/goal";
import { trendSentence } from "./features/steps";
import { hasCounts, valueText } from "./values";
import { isPooled, OUTCOME_MEANINGS, unit, units } from "./words";

/** A name that is a number cannot stand next to a count, as in "5 of 121 3 rows". */
function rowsOf(store: Context, code: number): Child {
  const name = store.name(code);
  if (isPooled(store)) return ["pairs of a row and a label that is ", strong(name)];
  return /^\W?\d/.test(name)
    ? [`${units(store)} of class `, strong(name)]
    : [strong(name), ` ${units(store)}`];
}

/** What a cell holds, in a plain sentence. */
export function cellSentence(store: Context, cell: Cell): Child {
  const [actual, predicted] = cell;
  const size = store.size.value;
  const share = () => {
    const { now } = store.sheet.value;
    return [store.sheet.value.count(cell), now.rowTotals[store.lines.value.of[actual]]];
  };
  if (!hasCounts(store)) {
    const given = () => ` is ${format.count(store.sheet.value.count(cell))}.`;
    return [
      "The share of ",
      rowsOf(store, actual),
      " predicted ",
      strong(store.name(predicted)),
      given,
    ];
  }
  const hasBackground = store.hasBackground.value;
  if (hasBackground && actual === size) {
    if (predicted === size) return `There are no true negatives among ${units(store)}.`;
    const found = () => `False finds: ${format.count(store.sheet.value.count(cell))} predicted `;
    return [found, rowsOf(store, predicted), " match nothing that is there."];
  }
  const back = () => store.sheet.value.count([predicted, actual]);
  const fate =
    predicted === size
      ? hasBackground
        ? "were missed."
        : store.isBand.value
          ? "go to review."
          : "got no prediction."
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

function classSentence(store: Context, code: number): Child {
  const figure = (metric: string) => () => valueText(store, store.metric(metric), code);
  return [
    [figure("tp"), " of ", figure("support"), " ", rowsOf(store, code), " were found, and "],
    [
      figure("fp"),
      store.hasBackground.value
        ? " wrongly predicted."
        : () =>
            (figure("fp")() === "1" ? ` other ${unit(store)} was` : ` other ${units(store)} were`) +
            " taken for it.",
    ],
  ];
}

/** With nothing selected: where the threshold came from, or else what there is to do. */
function hint(store: Context): string {
  const { groups, basis } = store.scene.value;
  const found = store.exact.value?.found;
  if (found && isSamePolicy(found.policy, store.frame.value.policy)) return `${found.goal}.`;
  const { openingNote } = store.link.state.value;
  if (openingNote) return openingNote;
  if (store.hasOwnThresholds.value && (store.hasPython || !store.hasBackground.value))
    return "Click a class to put its threshold on the slider.";
  if (isPooled(store) && store.hasPython) return "Click a label to open its own table.";
  if (groups.length > (basis.expanded_groups?.length ?? 0))
    return "Counted by group: a mix-up inside a closed group counts as correct.";
  if (isEditable(store)) return "Click a cell and type to change its count, or point at a metric.";
  return "Click a cell or a class to select it, or point at a metric.";
}

export function sentence(store: Context): Child {
  if (store.pointedAt.value) return named(store.pointedAt.value);
  const [cell, code] = [store.settings.selected_cell.value, store.settings.selected_class.value];
  if (cell) return trendSentence(store, cell) || cellSentence(store, cell);
  return code === null || !hasCounts(store)
    ? span("cmw-hint", () => hint(store))
    : classSentence(store, code);
}

/** What a reader is likely to want next, as links after the sentence. */
export function nextSteps(store: Context): Child {
  const isSelected = computed(() => store.selected.value !== null);
  const showRows = () => store.set({ tab: "rows", row_filter: null });
  return [
    when(
      () =>
        isSelected.value &&
        store.scene.value.hasRows &&
        !store.steps.isPast.value &&
        store.settings.tab.value !== "rows",
      () => link("Show them", showRows),
    ),
    neighboursLink(store),
    goalLink(store),
    when(
      () => !isSelected.value,
      () => pinLink(store),
    ),
  ];
}
