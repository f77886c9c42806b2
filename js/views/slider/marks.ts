import { computed } from "@preact/signals-core";
import { clamp } from "../../numbers";
import { isPlain } from "../../state/policy";
import { button } from "../../ui/controls";
import { div, redraw } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Context } from "../context";

type Mark = [threshold: number, label: string, meaning: string];

const MARK_WIDTH = 26;

/** The left pane, less the names of the sides and the room for the thumb, as in slider.css. */
export const trackWidth = ({ room }: Context) => room.left.value - 80;

/** Rising places within `room`, with close ones pushed apart equally to both sides. */
function apart(places: number[], room: number): number[] {
  const packed = places.map((at, place) => at - place * MARK_WIDTH);
  return packed.map((_, place) => {
    const middle = (Math.max(...packed.slice(0, place + 1)) + Math.min(...packed.slice(place))) / 2;
    return clamp(middle, 0, room - (places.length - 1) * MARK_WIDTH) + place * MARK_WIDTH;
  });
}

/** Thresholds worth going back to, as marks to click. Close ones stand side by side. */
export function marks(store: Context, position: (threshold: number) => number): HTMLElement {
  const opening = Number(store.settings.threshold.peek());
  const opensPlain = isPlain(store.policy.peek());
  // They are of one threshold for all.
  const areShown = computed(
    () => !store.isBand.value && !store.hasOwnThresholds.value && store.handledClass.value === null,
  );
  const every = (): Mark[] => {
    const { marks = [], isExact } = store.optima.answer.value ?? {};
    const last = store.exact.value?.found;
    const hasOwnLabels = Object.keys(store.labels.value?.ownThresholds ?? {}).length > 0;
    const found = last &&
      isPlain(last.policy) &&
      !hasOwnLabels && { ...last, threshold: last.policy.threshold };
    const best = marks.map(
      ({ metric, threshold }): Mark => [
        Number(threshold),
        { youden_j: "J", f1: store.metric("f1").title }[metric] ?? metric,
        `${metric === "cost" ? "Lowest" : "Best"} ${store.metric(metric).title}${isExact ? "" : " among the stops"}`,
      ],
    );
    const why = found && Number(found.threshold) === opening ? found.goal : "As the page was saved";
    if (!store.hasPython && opensPlain) best.push([opening, "saved", why]);
    else if (found) best.push([Number(found.threshold), "goal", found.goal]);
    return best.sort(([one], [other]) => one - other);
  };
  return redraw(div("cmw-optima"), () => {
    const room = trackWidth(store);
    const all = areShown.value ? every() : [];
    const places = all.map(([threshold]) => position(threshold) * room);
    const spread = apart(places, room);
    return all.map(([threshold, label, meaning], place) => {
      const [at, left] = [places[place], spread[place]];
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
