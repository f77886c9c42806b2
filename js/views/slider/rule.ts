import { unpack } from "../../state/packing";
import type { Store } from "../../state/store";

/** The class whose score the threshold is on, or null where it is on the top score. */
export function thresholded(store: Store): number | null {
  const { slider, positive } = store.scene.value;
  return slider?.rule === "top" ? null : positive;
}

/** The classes that the threshold can be moved to, since each has a score of its own. */
export function scoredClasses(store: Store): number[] {
  return store.size.value > 2 ? [...unpack(store.scene.value.positiveChoices)] : [];
}
