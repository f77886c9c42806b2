import type { ReadonlySignal, Signal } from "@preact/signals-core";
import type { Store } from "../state/store";
import type { Palette } from "../ui/colour";
import type { Tip } from "../ui/tip";
import type { Level } from "../wire";
import type { Room } from "./room";

/** Which changed rows the Rows tab lists, if it lists only those. */
export type Change = "flipped" | "fixed" | "broke" | null;

/** What every view is given: the store, and what only this view of the widget knows. */
export interface Context extends Store {
  palette: ReadonlySignal<Palette>;
  tip: Tip;
  room: Room;
  change: Signal<Change>;
  /** Where the threshold was before its last drag or jump. */
  previousThreshold: ReadonlySignal<Level | null>;
}
