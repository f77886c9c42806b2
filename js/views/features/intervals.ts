import { type Child, when } from "../../ui/dom";
import { action, heading, type Menu } from "../../ui/popover";
import type { Context } from "../context";
import { isUndecided, question, weightOptions } from "../questions";

const awaitWeights = (store: Context) =>
  store.settings.show_intervals.value && isUndecided(store, "weight_kind");

/** Whether intervals are wanted, and can be had. */
export const showsIntervals = (store: Context) =>
  store.settings.show_intervals.value && !awaitWeights(store);

export const intervalsTrouble = (store: Context) =>
  showsIntervals(store) ? store.intervals.trouble.value || store.labelIntervals.trouble.value : "";

export const intervalsQuestion = (store: Context): Child =>
  when(
    () => awaitWeights(store),
    () => question(store, "weight_kind"),
  );

/** How the weights, the clusters and the class mix enter the intervals. */
export function intervalsNote(store: Context): string {
  const { weights, isClustered, mix, unit } = store.scene.value;
  const isRepeated = store.settings.weight_kind.value === "repeats";
  const allowedFor = [
    isClustered && `${unit.many} that share their ${unit.holder || "cluster"}`,
    weights && !isRepeated && "the spread of the weights",
  ].filter(Boolean);
  const notes = [
    mix && "Intervals go by the rows that were observed.",
    allowedFor.length && `${mix ? "They" : "Intervals"} allow for ${allowedFor.join(", and ")}.`,
    weights && isRepeated && "Whole weights count as repeated rows.",
  ];
  return showsIntervals(store) ? notes.filter(Boolean).join(" ") : "";
}

export const weightItems = (store: Context, menu: Menu): Child =>
  store.hasPython &&
  store.scene.value.weights === "whole" && [
    heading("The weights are"),
    weightOptions(store).map((option) => action(menu, ...option)),
  ];
