import { computed, type ReadonlySignal, untracked } from "@preact/signals-core";
import { range } from "../../numbers";
import { mostErrorsFirst } from "../../state/ranking";
import { div, h, redraw } from "../../ui/dom";
import type { Metric } from "../../wire";
import type { Context } from "../context";
import { layoutOf } from "./cell";
import { classHeader, dropTarget, metricCell, metricHeader } from "./headers";
import type { Cursor } from "./keys";
import { metricWidth } from "./measure";
import type { Viewport } from "./viewport";

const NAME_PITCH = 14;

/** Names for as many lines as have room: all, or the selected and those with most errors. */
export function canvasNames(
  store: Context,
  { view, side }: Viewport,
  metrics: ReadonlySignal<Metric[]>,
  selected: ReadonlySignal<Cursor | null>,
) {
  const drop = dropTarget();
  const byErrors = computed(() => {
    const { of } = store.lines.value;
    // Not again at each threshold, or the names would jump during a drag.
    void store.scene.value;
    const first = store.hasBackground.value ? [store.size.value] : [];
    return untracked(() => [...first, ...mostErrorsFirst(store)].map((code) => of[code]));
  });
  const namedLines = (first: number, count: number, wanted?: number) => {
    const { pitch } = view.value;
    const offset = (line: number) => (line + 0.5 - first) * pitch;
    const isVisible = (line: number) =>
      line < count && offset(line) >= 5 && offset(line) <= side() - 5;
    if (pitch >= NAME_PITCH)
      return range(Math.ceil(side() / pitch) + 1)
        .map((step) => Math.floor(first) + step)
        .filter(isVisible);
    const kept: number[] = [];
    for (const line of [wanted ?? -1, ...byErrors.value]) {
      if (
        isVisible(line) &&
        kept.every((other) => Math.abs(other - line) * pitch >= NAME_PITCH + 2)
      )
        kept.push(line);
    }
    return kept.sort((one, other) => one - other);
  };
  return redraw(div("cmw-contents"), () => {
    const { down, across, titles } = layoutOf(store);
    const { x, y, pitch } = view.value;
    const widths = `--metrics:${metrics.value.map((metric) => `${metricWidth(store, metric)}px`).join(" ")}`;
    const at = (line: number, first: number) => `--at:${(line + 0.5 - first) * pitch}px`;
    const isTick = pitch < NAME_PITCH;
    return [
      h(
        "div",
        { role: "row", class: "cmw-heads", "aria-rowindex": 1, style: widths },
        h(
          "div",
          { role: "columnheader", class: "cmw-axis" },
          `${titles[1]} →`,
          h("br"),
          `${titles[0]} ↓`,
        ),
        div(
          "",
          namedLines(x, across.length, selected.value?.[1]).map((line) =>
            classHeader(store, across[line], false, () => pitch, drop, {
              style: at(line, x),
              "data-tick": isTick,
            }),
          ),
        ),
        metrics.value.map((metric) => metricHeader(store, metric)),
      ),
      namedLines(y, down.length, selected.value?.[0]).map((line, place, all) =>
        h(
          "div",
          {
            role: "row",
            class: "cmw-lane",
            "aria-rowindex": line + 2,
            style: `${widths};${at(line, y)}`,
          },
          classHeader(
            store,
            down[line],
            true,
            () => pitch,
            drop,
            { "data-tick": isTick },
            down[all[place - 1]],
          ),
          div(""),
          metrics.value.map((metric) => metricCell(store, metric, down[line])),
        ),
      ),
    ];
  });
}
