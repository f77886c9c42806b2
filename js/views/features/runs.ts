// The Runs tab: a metric along steps, models, folds or time.

import { computed } from "@preact/signals-core";
import { select } from "../../ui/controls";
import { type Child, show } from "../../ui/dom";
import type { State } from "../../wire";
import type { Context } from "../context";
import { leaderboard } from "./leaderboard";
import { pointsPanel } from "./points";
import { stepsPanel } from "./steps";

const PANELS = { steps: stepsPanel, models: leaderboard, time: pointsPanel, folds: pointsPanel };

export function runsTab(store: Context): Child {
  // As text, since every gesture brings the same list anew.
  const offered = computed(() => JSON.stringify(store.link.state.value.along));
  const along = (): State["along"] => JSON.parse(offered.value);
  const kind = computed(() => along()[store.settings.runs_by.value ?? 0]?.kind);
  const chooser = () =>
    along().length > 1 &&
    select(
      "Runs by",
      along().map(({ name }, place) => [place, `By ${name}`]),
      store.settings.runs_by.value,
      (runs_by) => store.set({ runs_by }),
    );
  return show(() => kind.value && PANELS[kind.value](store, show(chooser), kind.value));
}
