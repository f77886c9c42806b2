import { computed, type ReadonlySignal } from "@preact/signals-core";
import type { Arguments, Exact } from "../wire";
import type { Link } from "./link";
import { Frame, Series } from "./stops";

/** The labels of a multilabel model, beside whichever table is drawn. Null for any other model. */
export function labelList(
  link: Link,
  frame: ReadonlySignal<Frame>,
  exact: ReadonlySignal<Exact | null>,
) {
  let last: Frame<Series> | undefined;
  return computed(() => {
    const [scene, state] = [link.scene.value.multilabel, link.state.value.labels];
    if (!scene || !state) return null;
    const { stops, stop } = frame.value;
    const counted = exact.value?.labels;
    if (stops.labels) last = new Frame(stops.labels, stop);
    else if (counted) last = new Frame(new Series(counted), 0);
    const opening = link.commands.value.findLast(({ ask }) => ask === "open_label");
    return {
      ...scene,
      ...state,
      /** The label that was last asked for, whose table may still be on its way. */
      wanted: opening ? (opening.with as Arguments["open_label"]).code : scene.opened,
      /** Each label's metrics, and their averages. They trail a drag of one label's threshold. */
      metrics: last,
    };
  });
}
