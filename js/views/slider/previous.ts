import { type ReadonlySignal, signal } from "@preact/signals-core";
import { watch } from "../../scope";
import type { Store } from "../../state/store";

// Steps closer together than this are one move, as when a key is held down.
const PAUSE_MS = 400;

/** Where the threshold was before its last move: a whole drag, a jump, or a run of key presses. */
export function previousThreshold(store: Store): ReadonlySignal<number | null> {
  const previous = signal<number | null>(null);
  let [last, subject, movedAt, wasDragging] = [Number.NaN, "", -PAUSE_MS, false];
  watch(() => {
    const { slider, positive, basis, multilabel } = store.scene.value;
    const own = JSON.stringify([Boolean(slider), positive, basis.model_name, multilabel?.opened]);
    const threshold = Number(store.settings.threshold.value);
    const { isDragging } = store.link;
    if (own !== subject) previous.value = null;
    else if (threshold !== last) {
      const goesOn = (isDragging && wasDragging) || performance.now() - movedAt < PAUSE_MS;
      if (!goesOn) previous.value = last;
      [movedAt, wasDragging] = [performance.now(), isDragging];
    }
    [last, subject] = [threshold, own];
  });
  return previous;
}
