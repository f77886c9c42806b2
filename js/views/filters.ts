import { chip, named } from "../ui/controls";
import { type Child, h, redraw } from "../ui/dom";
import * as format from "../ui/format";
import type { Settings } from "../wire";
import type { Context } from "./context";
import { correctionsChip } from "./features/corrections-bar";
import { labelChips } from "./features/multilabel";
import { prevalenceChip } from "./features/prevalence";
import { levelName } from "./slider/words";

/** Whatever narrows the view or changes what its numbers mean, each with a way out. */
export function filters(store: Context): HTMLElement {
  const filter = (label: Child, title: string, cleared: Partial<Settings>, isPossible = true) =>
    chip(label, title, isPossible && (() => store.set(cleared)));
  const notNow = () => (store.steps.isPast.value ? " (not in a past step)" : "");
  return redraw(
    h("div", { class: "cmw-line cmw-filters", "data-floats": () => !store.scene.value.multilabel }),
    () => {
      const { slice, models, basis, groups, multilabel } = store.scene.value;
      const [focus, pin] = [
        store.settings.focus_labels.value,
        store.settings.pinned_threshold.value,
      ];
      const rival = basis.compare_to ?? null;
      const open = basis.expanded_groups ?? [];
      return [
        multilabel && labelChips(store),
        rival !== null &&
          filter(
            ["Change from ", named(models[rival]), notNow],
            "Clear the comparison",
            { compare_to: null },
            store.hasPython,
          ),
        slice &&
          filter(
            ["Only ", named(slice), notNow],
            "Clear the slice",
            { selected_slice: null },
            store.hasPython && Boolean(basis.selected_slice),
          ),
        prevalenceChip(store),
        correctionsChip(store),
        focus &&
          filter(
            `${format.count(focus.length)} of ${format.count(store.size.value)} classes`,
            "Clear the focus",
            { focus_labels: null },
          ),
        pin !== null &&
          filter([`Change from ${levelName(pin)}`, notNow], "Clear the pin", {
            pinned_threshold: null,
          }),
        open.length > 0 &&
          store.hasPython &&
          filter(
            [open.length > 1 ? `${open.length} groups` : named(groups[open[0]].name), " open"],
            "Close every group",
            { expanded_groups: [] },
          ),
      ];
    },
  );
}
