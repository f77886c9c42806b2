import { computed } from "@preact/signals-core";
import { type Handle, valueAt } from "../../state/handles";
import { entryField, parseNumber } from "../../ui/controls";
import * as format from "../../ui/format";
import type { Context } from "../context";
import { handleName } from "./rule";

/** The width of a digit, in ems. */
const DIGIT = 0.64;

/** Long thresholds are rare, and are set smaller. */
const widthFor = (length: number) =>
  Math.ceil(DIGIT * Math.max(Math.min(length, 6) * 13, length * 9.5));

function problemWith(store: Context, handle: Handle, text: string): string | false {
  const [typed, policy] = [parseNumber(text), store.policy.value];
  if (Number.isNaN(typed)) return `“${text}” is not a threshold. Type a number such as 0.25.`;
  const isCrossed =
    handle === "low" ? typed > valueAt(policy, "high") : typed < valueAt(policy, "low");
  return store.isBand.value && isCrossed && "The low end of a band cannot lie above its high end.";
}

export function thresholdField(store: Context, handle: () => Handle): HTMLElement {
  const current = () => format.threshold(valueAt(store.policy.value, handle()));
  const enter = (text: string) => {
    const [typed, problem] = [parseNumber(text), problemWith(store, handle(), text)];
    if (problem) {
      store.message.value = problem;
    } else if (store.hasPython || store.frameAt(typed)) {
      store.setThreshold(typed, handle());
    } else {
      store.setThreshold(store.stops.value.nearest(typed).threshold, handle());
      store.message.value = `Counting at ${typed} needs Python. This is the nearest threshold that the page holds.`;
    }
  };
  // As wide as the longest stop, so that no digit hides and a drag moves nothing.
  const longest = computed(() =>
    Math.max(
      4,
      ...Array.from(store.stops.value.thresholds, (each) => format.threshold(each).length),
    ),
  );
  return entryField(current, enter, {
    class: "cmw-threshold",
    "aria-label": () => `${handleName(store, handle())} value`,
    style() {
      const room = Math.max(widthFor(longest.value), widthFor(current().length));
      return `width:${room}px;font-size:${Math.min(13, room / current().length / DIGIT)}px`;
    },
  });
}
