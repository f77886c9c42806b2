import type { Handle } from "../../state/handles";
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

export function handleName(store: Store, handle: Handle): string {
  if (typeof handle === "number") return `Threshold of ${store.name(handle)}`;
  if (!store.isBand.value) return "Threshold";
  return handle === "low" ? "Low end of the band" : "High end of the band";
}
