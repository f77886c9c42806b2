import type { Store } from "../state/store";
import type { Tip } from "../ui/tip";

/** What every view is given. */
export type Context = Store & { tip: Tip };
