import type { ReadonlySignal, Signal } from "@preact/signals-core";
import type { Store } from "../state/store";
import type { Palette } from "../ui/colour";
import type { Tip } from "../ui/tip";
import type { Level } from "../wire";
import type { Room } from "./room";

/** What every view is given: the store, and what only this view of the widget knows. */
export interface Context extends Store {
  palette: ReadonlySignal<Palette>;
  tip: Tip;
  room: Room;
  /** A sentence on what is pointed at in the pane, for the footer. */
  pointedAt: Signal<string>;
  /** Where the threshold was before its last drag or jump. */
  previousThreshold: ReadonlySignal<Level | null>;
}
