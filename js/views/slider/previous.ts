import { type ReadonlySignal, signal } from "@preact/signals-core";
import { watch } from "../../scope";
import { ownCount } from "../../state/policy";
import { isSame } from "../../state/same";
import type { Store } from "../../state/store";
import type { Level } from "../../wire";

// Steps closer together than this are one move, as when a key is held down.
const PAUSE_MS = 400;

/** Where the threshold was before its last move: a whole drag, a jump, or a run of key presses. */
export function previousThreshold(store: Store): ReadonlySignal<Level | null> {
  const previous = signal<Level | null>(null);
  let last: Level | null = null;
  let [subject, movedAt, wasDragging] = ["", -PAUSE_MS, false];
  watch(() => {
    const { slider, positive, basis, multilabel } = store.scene.value;
    const own = JSON.stringify([Boolean(slider), positive, basis.model_name, multilabel?.opened]);
    const threshold = store.settings.threshold.value;
    const { isDragging } = store.link;
    // A pin has no class's own threshold, so it could not show what such a move changed.
    if (own !== subject || ownCount(store.policy.value)) previous.value = null;
    else if (!isSame(threshold, last)) {
      const goesOn = (isDragging && wasDragging) || performance.now() - movedAt < PAUSE_MS;
      if (!goesOn) previous.value = last;
      [movedAt, wasDragging] = [performance.now(), isDragging];
    }
    [last, subject] = [threshold, own];
  });
  return previous;
}
