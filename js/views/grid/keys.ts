import type { Signal } from "@preact/signals-core";
import { clamp } from "../../numbers";
import type { Store } from "../../state/store";
import { isNotebookKey } from "../../ui/keys";
import { groupsOf, toggleGroup } from "../features/classes";
import { layoutOf } from "./cell";
import { moveClass } from "./headers";

/** Where the keyboard is, counted down and across. The headers are at -1. */
export type Cursor = [y: number, x: number];

export const KEY_HELP =
  "Arrow keys move, Enter selects, C selects the row’s class, Escape clears. Shift with an arrow moves the class.";

const STEPS: Record<string, Cursor> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, -1e6],
  End: [0, 1e6],
};

/** The keys of every grid. `first` is -1 where the cursor can reach the headers. */
export const gridKeys =
  (store: Store, cursor: Signal<Cursor>, first: number) => (event: KeyboardEvent) => {
    const { down, across, cellAt } = layoutOf(store);
    const [y, x] = cursor.value;
    const [dy, dx] = STEPS[event.key] ?? [0, 0];
    const code = y < 0 ? across[x] : down[y];
    const isClass = code < store.size.value;
    if (event.ctrlKey || event.metaKey || isNotebookKey(event)) return;
    if ((dy || dx) && (event.shiftKey || event.altKey)) {
      const isColumn = y < 0 || (dx !== 0 && x >= 0);
      const own = isColumn ? across[x] : down[y];
      const moved = moveClass(store, own, dy + dx);
      cursor.value = isColumn ? [y, x + moved] : [y + moved, x];
      if (moved)
        store.message.value = `${store.name(own)} is now number ${store.lines.value.of[own] + 1}.`;
    } else if (dy || dx) {
      const next: Cursor = [
        clamp(y + dy, first, down.length - 1),
        clamp(x + dx, first, across.length - 1),
      ];
      if (Math.max(...next) >= 0) cursor.value = next;
    } else if (event.key === "Enter" || event.key === " ") {
      if (y >= 0 && x >= 0) store.select(cellAt(y, x));
      else if (isClass) store.select(code);
    } else if (event.key === "c" && isClass) store.select(code);
    else if ((event.key === "+" || event.key === "-") && store.scene.value.groups.length) {
      const { closed, open } = groupsOf(store, code);
      toggleGroup(store, event.key === "+" ? closed : (open.at(-1) ?? -1));
    } else return;
    event.preventDefault();
  };
