import type { ReadonlySignal } from "@preact/signals-core";
import type { Store } from "../state/store";
import type { Palette } from "../ui/colour";
import type { Tip } from "../ui/tip";

/** What every view is given. */
export type Context = Store & { palette: ReadonlySignal<Palette>; tip: Tip };
