import { button, named } from "../ui/controls";
import { type Child, div, redraw, span } from "../ui/dom";
import * as format from "../ui/format";
import type { Settings } from "../wire";
import type { Context } from "./context";

/** Whatever narrows the view or changes what its numbers mean, each with a way out. */
export function filters(store: Context): HTMLElement {
  const chip = (label: Child, title: string, cleared: Partial<Settings>, isPossible = true) =>
    isPossible
      ? button([span("cmw-clip", label), "✕"], () => store.set(cleared), {
          class: "cmw-filter",
          title,
        })
      : span("cmw-filter", span("cmw-clip", label));
  return redraw(div("cmw-line cmw-filters"), () => {
    const { slice, models, basis, groups } = store.scene.value;
    const [focus, pin] = [store.settings.focus_labels.value, store.settings.pinned_threshold.value];
    const rival = basis.compare_to ?? null;
    const open = basis.expanded_groups ?? [];
    return [
      rival !== null &&
        chip(
          ["Change from ", named(models[rival])],
          "Clear the comparison",
          { compare_to: null },
          store.hasPython,
        ),
      slice &&
        chip(
          ["Only ", named(slice)],
          "Clear the slice",
          { selected_slice: null },
          store.hasPython && Boolean(basis.selected_slice),
        ),
      focus &&
        chip(
          `${format.count(focus.length)} of ${format.count(store.size.value)} classes`,
          "Clear the focus",
          { focus_labels: null },
        ),
      pin !== null &&
        chip(`Change from threshold ${format.threshold(Number(pin))}`, "Clear the pin", {
          pinned_threshold: null,
        }),
      open.length > 0 &&
        store.hasPython &&
        chip(
          [open.length > 1 ? `${open.length} groups` : named(groups[open[0]].name), " open"],
          "Close every group",
          { expanded_groups: [] },
        ),
    ];
  });
}
