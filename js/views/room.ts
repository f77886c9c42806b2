import { computed, signal } from "@preact/signals-core";
import { clamp } from "../numbers";
import type { Store } from "../state/store";
import { FEW_CLASSES, leastTableWidth } from "./grid/measure";

/** Between the panes, with the rule in its middle, as in card.css. */
const GUTTER = 32;
const [NARROW, LEAST_PANE, WIDEST_PANE] = [720, 270, 620];

/** How the card is shared out, in pixels. What is measured starts from a laptop's figures. */
export function createRoom(store: Store) {
  const width = signal(896);
  const isNarrow = computed(() => width.value < NARROW);
  const pane = computed(() => {
    if (isNarrow.value) return width.value;
    const usual = Math.min(WIDEST_PANE, Math.round(width.value * 0.39));
    const isFew = store.lines.value.actual.length <= FEW_CLASSES;
    const spare = width.value - GUTTER - (isFew ? leastTableWidth(store) : 0);
    return clamp(spare, Math.min(LEAST_PANE, usual), usual);
  });
  return {
    /** Inside the card's padding. */
    width,
    /** Set where the pane goes below the matrix. */
    isNarrow,
    pane,
    left: computed(() => (isNarrow.value ? width.value : width.value - GUTTER - pane.value)),
    /** What the grid may take, and how far below the top of the panes that starts. */
    gridHeight: signal(386),
    gridTop: signal(0),
    /** Under the tabs. */
    panelHeight: signal(480),
    fillsWindow: signal(false),
  };
}
export type Room = ReturnType<typeof createRoom>;
