import { button } from "../../ui/controls";
import { div, redraw } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Context } from "../context";

type Mark = [threshold: number, label: string, meaning: string];

const MARK_WIDTH = 30;

/** The left pane, less the names of the sides and the room for the thumb, as in slider.css. */
export const trackWidth = ({ room }: Context) => room.left.value - 80;

/** Thresholds worth going back to, as marks to click. Close ones stand side by side. */
export function marks(store: Context, position: (threshold: number) => number): HTMLElement {
  const opening = Number(store.settings.threshold.peek());
  const every = (): Mark[] => {
    const { marks = [], isExact } = store.optima.answer.value ?? {};
    const found = store.exact.value?.found;
    const best = marks.map(
      ({ metric, threshold }): Mark => [
        Number(threshold),
        { youden_j: "J", f1: "F1" }[metric] ?? metric,
        `${metric === "cost" ? "Lowest" : "Best"} ${store.metric(metric).title}${isExact ? "" : " among the stops"}`,
      ],
    );
    if (!store.hasPython) best.push([opening, "saved", "As the page was saved"]);
    else if (found) best.push([Number(found.threshold), "goal", found.goal]);
    return best.sort(([one], [other]) => one - other);
  };
  return redraw(div("cmw-optima"), () => {
    const room = trackWidth(store);
    let free = 0;
    return every().map(([threshold, label, meaning], place, all) => {
      const at = position(threshold) * room;
      const left = Math.min(Math.max(at, free), room - (all.length - 1 - place) * MARK_WIDTH);
      free = left + MARK_WIDTH;
      const title = `${meaning}: threshold ${format.threshold(threshold)}`;
      return button(label, () => store.setThreshold(threshold), {
        class: "cmw-optimum",
        title,
        "data-key": `mark-${label}`,
        "aria-label": title,
        style: `left:${position(threshold) * 100}%;--shift:${left - at}px;--reach:${Math.abs(left - at)}px`,
      });
    });
  });
}
