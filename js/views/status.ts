import { NO_ANSWER, overdue } from "../state/remote";
import { button, named, segments, troubleLine } from "../ui/controls";
import { type Child, div, redraw, show, span } from "../ui/dom";
import * as format from "../ui/format";
import type { Settings } from "../wire";
import type { Context } from "./context";
import { positiveMenu } from "./menus/positive";

/** Whatever narrows the view or changes what its numbers mean, each with a way out. */
export function filters(store: Context): HTMLElement {
  const chip = (label: Child, name: string, cleared: Partial<Settings>, isPossible = true) =>
    isPossible
      ? button([span("cmw-clip", label), "✕"], () => store.set(cleared), {
          class: "cmw-button cmw-filter",
          title: `Clear the ${name}`,
        })
      : span("cmw-button cmw-filter", label);
  return redraw(div("cmw-line cmw-filters"), () => {
    const { slice, models, basis, groups, doubt } = store.scene.value;
    const [focus, pin] = [store.settings.focus_labels.value, store.settings.pinned_threshold.value];
    const rival = basis.compare_to ?? null;
    const names = models.map((name, place): [number, Child] => [place, named(name)]);
    const isGrouped = groups.length > (basis.expanded_groups?.length ?? 0);
    return [
      doubt && div("cmw-line cmw-note cmw-notice", doubt, positiveMenu(store)),
      models.length > 1 &&
        (store.hasPython
          ? segments(
              "Model",
              names,
              () => store.settings.model_name.value,
              (model_name) => store.set({ model_name }),
            )
          : span("cmw-button", named(models[basis.model_name ?? 0]))),
      rival !== null
        ? chip(
            ["Change from ", named(models[rival])],
            "comparison",
            { compare_to: null },
            store.hasPython,
          )
        : models.length > 1 &&
          store.hasPython &&
          button("Compare", () =>
            store.set({ compare_to: basis.model_name ? 0 : 1, tab: "compare" }),
          ),
      slice && chip(["Only ", named(slice)], "slice", { selected_slice: null }, store.hasPython),
      focus &&
        chip(
          `${format.count(focus.length)} of ${format.count(store.size.value)} classes`,
          "focus",
          { focus_labels: null },
        ),
      pin !== null &&
        chip(`Change from threshold ${format.threshold(Number(pin))}`, "pin", {
          pinned_threshold: null,
        }),
      isGrouped &&
        span("cmw-note", "Counted by group: a mix-up inside a closed group counts as correct."),
    ];
  });
}

export function status(store: Context): Child {
  const isLate = overdue(() => store.isPending.value);
  const line = () => {
    if (store.link.news.value) return store.link.news.value;
    if (!isLate.value) return store.message.value || store.intervals.trouble.value;
    const shown = store.scene.value.slider
      ? `, at threshold ${format.threshold(store.frame.value.threshold)}`
      : "";
    return `${NO_ANSWER} These numbers are from before your change${shown}.`;
  };
  return [
    troubleLine(line),
    show(() => store.scene.value.notices.map((notice) => div("cmw-note cmw-notice", notice))),
  ];
}
