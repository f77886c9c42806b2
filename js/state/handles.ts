import { computed, signal } from "@preact/signals-core";
import type { Policy, Settings } from "../wire";
import type { Link } from "./link";
import { toWire } from "./packing";
import { endsOf, isBand, thresholdOf } from "./policy";

/** An end of a band, or the code of a class. A lone or a shared threshold is the high end. */
export type Handle = "low" | "high" | number;

export const valueAt = (policy: Policy, handle: Handle) =>
  typeof handle === "number"
    ? thresholdOf(policy, handle)
    : endsOf(policy.threshold)[Number(handle === "high")];

/** The selected class, where it can have a threshold of its own. */
export function handledClassIn({ scene, settings, host }: Link): number | null {
  const [code, { slider, names }] = [settings.selected_class.value, scene.value];
  const canMove = slider?.rule === "top" && (slider.areColumnsApart || !host.isPage);
  return canMove && code !== null && code < names.length ? code : null;
}

/** Moving thresholds. `policy` is the one that the settings hold. */
export function handles(link: Link, policy: () => Policy, onMove: () => void) {
  const { scene } = link;
  const isHeld = signal(false);
  let grabbed = policy();
  let moves: [back: Partial<Settings>, latest: Partial<Settings>] = [{}, {}];

  /** A dragged end that passes the other takes its place. */
  function change(from: Policy, handle: Handle, threshold: number): Partial<Settings> {
    if (typeof handle === "number") return { thresholds: { [handle]: toWire(threshold) } };
    if (!isBand(from)) return { threshold: toWire(threshold) };
    const other = valueAt(from, handle === "low" ? "high" : "low");
    return { threshold: [toWire(Math.min(other, threshold)), toWire(Math.max(other, threshold))] };
  }

  return {
    isHeld,
    handledClass: computed(() => handledClassIn(link)),
    setThreshold(threshold: number, handle: Handle = "high") {
      onMove();
      moves[1] = change(link.grabbed ? grabbed : policy(), handle, threshold);
      if (scene.value.slider) link.set(moves[1], link.grabbed);
    },
    /** The whole drag is for this model and label, even if another arrives before it ends. */
    grabThreshold(handle: Handle = "high") {
      [link.grabbed, grabbed] = [scene.value, policy()];
      const back =
        typeof handle === "number"
          ? { thresholds: { [handle]: grabbed.thresholds[handle] ?? null } }
          : { threshold: grabbed.threshold };
      moves = [back, back];
      isHeld.value = true;
    },
    /** Sent again, since Python may have set another threshold during the drag. */
    releaseThreshold(isCancelled: boolean) {
      const held = link.grabbed;
      link.grabbed = undefined;
      if (held?.slider && scene.value.slider) link.set(moves[Number(!isCancelled)], held);
      isHeld.value = false;
    },
  };
}
