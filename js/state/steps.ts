// The steps of a training run, which are all here, so that scrubbing needs no kernel.

import { computed } from "@preact/signals-core";
import type { StepBlock, WireSeries } from "../wire";
import type { Link } from "./link";
import { remote } from "./remote";
import { Frame, Series, Stops } from "./stops";

export interface Step {
  number: number;
  name: string;
  figures: Frame<Series>;
  /** Missing where counts would give away a row's weight, and for a multilabel model. */
  table?: Frame;
}

const known = new WeakMap<WireSeries, Step[]>();

function stepsIn({ steps, names, series }: StepBlock): Step[] {
  const stops = "counts" in series ? Stops.of(series) : undefined;
  const figures = stops ?? new Series(series);
  const found =
    known.get(series) ??
    steps.map((number, place) => ({
      number,
      name: names[place],
      figures: new Frame(figures, place),
      table: stops && new Frame(stops, place),
    }));
  known.set(series, found);
  return found;
}

export function stepHistory(link: Link) {
  const { settings, scene } = link;
  const isPartial = computed(() => link.steps.value.some(({ series }) => !("counts" in series)));
  const isWanted = () => settings.tab.value === "runs" || settings.step.value !== null;
  const full = remote(link, () =>
    isPartial.value && isWanted() && !link.host.isPage && !scene.value.multilabel
      ? { ask: "steps" }
      : null,
  ).answer;
  /** For each run, in order. */
  const all = computed(() => {
    const runs: Map<number, Step>[] = [];
    for (const block of [...link.steps.value, ...(full.value ?? [])]) {
      runs[block.run] ??= new Map();
      for (const step of stepsIn(block)) runs[block.run].set(step.number, step);
    }
    return runs.map((own) => [...own.values()].sort((one, other) => one.number - other.number));
  });
  const run = computed(() => scene.value.basis.model_name ?? 0);
  const own = computed(() => all.value[run.value] ?? []);
  const latest = computed(() => link.state.value.latestSteps[run.value] ?? null);
  const wanted = computed(() => {
    const number = settings.step.value;
    return number === latest.value ? undefined : own.value.find((each) => each.number === number);
  });
  const past = computed(() => (wanted.value?.table ? wanted.value : undefined));
  return {
    all,
    own,
    run,
    latest,
    /** The step on show, unless that is the one whose rows Python has. */
    past,
    isPast: computed(() => past.value !== undefined),
    /** In any step, so that scrubbing adds no column. */
    haveAbstained: computed(() =>
      [...new Set(own.value.map(({ table }) => table?.stops))].some((each) =>
        each?.predicted.includes(scene.value.names.length),
      ),
    ),
    isWaiting: computed(() => wanted.value !== past.value),
    shown: computed(() => past.value?.number ?? latest.value),
    canShow: (step: Step) => Boolean(step.table) || !(link.host.isPage || scene.value.multilabel),
    show: (number: number | null) => link.set({ step: number === latest.value ? null : number }),
  };
}
