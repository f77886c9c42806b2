import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { put } from "../scope";
import type { Cell, Metric, Outcome, Settings } from "../wire";
import { boundsIn } from "./bounds";
import { frames } from "./frames";
import { handles, valueAt } from "./handles";
import { labelList } from "./labels";
import type { Link } from "./link";
import { toWire } from "./packing";
import { isBand, ownCount, plain } from "./policy";
import { remote } from "./remote";
import { isSame } from "./same";
import { Cells, Lines, Sheet, Tally } from "./sheet";
import { stepHistory } from "./steps";
import { Frame, Stops } from "./stops";

/** How much a cell has to do with what is pointed at: 0 not, 1 some, 2 most. */
export type Emphasis = (cell: Cell) => number;

export const OUTCOMES: Outcome[] = ["tp", "fn", "fp", "tn"];

export const outcomeOf = ([actual, predicted]: Cell, code: number): Outcome =>
  OUTCOMES[Number(predicted !== code) + 2 * Number(actual !== code)];

/** Everything that one view of a widget draws from. */
export function createStore(link: Link) {
  const { settings, scene, host } = link;
  const full = remote(link, () =>
    scene.value.isThinned && !host.isPage
      ? { ask: "stops", settings: { pinned_threshold: settings.pinned_threshold.value } }
      : null,
  ).answer;
  const stops = computed(() => Stops.of((full.value ?? scene.value).stops));
  const axes = computed(() => (full.value ?? scene.value.slider)?.axes);
  const exact = computed(() =>
    link.exact.value?.revision === scene.value.revision ? link.exact.value : null,
  );
  const optima = remote(link, () => (scene.value.slider ? { ask: "optima" } : null));

  const metrics = computed(() => new Map(scene.value.metrics.map((each) => [each.name, each])));
  const everyStops = () => [
    full.value?.stops,
    scene.value.stops,
    exact.value?.stops,
    optima.answer.value?.stops,
    full.value?.pinned,
  ];
  const { policy, frameAt, frameOf } = frames(link, stops, exact, everyStops, (name) =>
    metrics.value.get(name),
  );
  const wanted = computed(() =>
    scene.value.slider ? frameOf(policy.value) : new Frame(stops.value, 0),
  );
  // Until Python has counted a new threshold, the last table stays, under its own threshold.
  let last: [number, Frame] | undefined;
  const steps = stepHistory(link);
  const latest = computed(() => {
    const { revision } = scene.value;
    const kept = last?.[0] === revision ? last[1] : undefined;
    last = [revision, wanted.value ?? kept ?? stops.value.nearest(valueAt(policy.value, "high"))];
    return last[1];
  });
  const frame = computed(() => steps.past.value?.table ?? latest.value);
  const following = remote(link, () =>
    settings.same_threshold.value.length && (settings.tab.value === "runs" || exact.value?.rival)
      ? { ask: "following", settings: { same_threshold: settings.same_threshold.value } }
      : null,
  ).answer;
  /** A run's table at the threshold on show, if it is that run's or one that it shares. */
  function frameOfRun(run: number | null): Frame | undefined {
    if (run === scene.value.basis.model_name) return latest.value;
    const own = following.value?.find((each) => each.run === run)?.stops;
    const isPlain = isSame(latest.value.policy, plain(toWire(latest.value.threshold)));
    return own && isPlain ? Stops.of(own).at(latest.value.threshold) : undefined;
  }
  /** The table that changes are measured from: another model's, or a pinned threshold's. */
  const reference = computed(() => {
    const pin = settings.pinned_threshold.value;
    if (steps.isPast.value) return null;
    if (exact.value?.rival)
      return frameOfRun(scene.value.basis.compare_to) ?? new Frame(Stops.of(exact.value.rival), 0);
    return (pin !== null && scene.value.slider && frameOf(plain(pin))) || null;
  });
  const isPending = computed(
    () =>
      !wanted.value ||
      steps.isWaiting.value ||
      link.commands.value.length > 0 ||
      Object.entries(scene.value.basis).some(
        ([key, value]) => !isSame(value, settings[key as keyof Settings].value),
      ),
  );

  const size = computed(() => scene.value.names.length);
  // Composed tables are new at every move, but their cells are not.
  const cellsOf = (shown: ReadonlySignal<Frame | null>) => {
    const same = computed(() => shown.value?.stops.actual);
    return computed(() => same.value && shown.peek()?.stops);
  };
  const [ownStops, referenceStops] = [frame, reference].map(cellsOf);
  const hasBackground = computed(() => scene.value.unit.hasBackground);
  const hasAbstained = computed(
    () =>
      [stops, ownStops, referenceStops].some((each) =>
        each.value?.predicted.includes(size.value),
      ) || steps.haveAbstained.value,
  );
  const order = computed(() =>
    settings.labels.value.length === size.value
      ? settings.labels.value
      : [...scene.value.names.keys()],
  );
  const lines = computed(
    () =>
      new Lines(
        size.value,
        order.value,
        settings.focus_labels.value,
        hasAbstained.value,
        hasBackground.value,
      ),
  );
  const cells = computed(
    () => new Cells(lines.value, [ownStops.value ?? [], referenceStops.value ?? []].flat()),
  );
  const sheet = computed(() => {
    const [now, before] = [frame.value, reference.value].map(
      (each, source) => each && new Tally(cells.value, cells.value.targets[source], each),
    );
    return new Sheet(now as Tally, before, settings.normalize.value);
  });

  const offered = (names: string[]) => names.flatMap((name) => metrics.value.get(name) ?? []);
  const atThreshold = (): Partial<Settings> => (scene.value.slider ? latest.value.policy : {});
  const intervals = remote(link, () =>
    settings.show_intervals.value
      ? {
          ask: "intervals",
          settings: steps.past.value
            ? { step: steps.past.value.number }
            : { ...atThreshold(), step: null },
        }
      : null,
  );
  const labelIntervals = remote(link, () =>
    settings.show_intervals.value && scene.value.multilabel
      ? { ask: "label_intervals", settings: atThreshold() }
      : null,
  );
  const positive = computed(() => (size.value === 2 ? scene.value.positive : null));
  const selected = computed(() => settings.selected_cell.value ?? settings.selected_class.value);
  const message = signal("");
  const moving = handles(
    link,
    () => policy.value,
    () => put(message, ""),
  );
  // The column of thresholds comes once a drag is over, since nothing may move during one.
  let hadOwn = false;
  const hasOwnThresholds = computed(() => {
    if (!moving.isHeld.value) hadOwn = ownCount(frame.value.policy) > 0;
    return hadOwn;
  });

  return {
    link,
    settings,
    scene,
    stops,
    axes,
    frame,
    frameAt,
    frameOf,
    frameOfRun,
    steps,
    policy,
    ...moving,
    hasOwnThresholds,
    isBand: computed(() => isBand(frame.value.policy)),
    reference,
    exact,
    isPending,
    size,
    order,
    lines,
    sheet,
    optima,
    labels: labelList(link, frame, exact),
    intervals,
    atThreshold,
    hasPython: !host.isPage,
    emphasis: signal<Emphasis | null>(null),
    /** A passing word for the status line. */
    message,
    set: (changes: Partial<Settings>) => link.set(changes),
    name: (code: number) =>
      scene.value.names[code] ??
      (code > size.value ? "other" : hasBackground.value ? "background" : "abstained"),
    metric: (name: string) => metrics.value.get(name) as Metric,
    /** Those of these metrics that the data has. */
    offered,
    shownMetrics: computed(() => offered(settings.shown_metrics.value)),
    hasBackground,
    /** The positive class of a problem with two. */
    positive,
    /** What a cell of a problem with two classes is called. Abstained and "other" have no name. */
    outcome: (cell: Cell) =>
      positive.value !== null && Math.max(...cell) < 2 ? outcomeOf(cell, positive.value) : null,
    selected,
    interval: boundsIn(intervals.answer),
    labelIntervals,
    /** Selecting what is already selected clears it. */
    select(target: Cell | number | null) {
      const next = isSame(selected.value, target) ? null : target;
      link.set({
        selected_cell: Array.isArray(next) ? next : null,
        selected_class: Array.isArray(next) ? null : next,
      });
    },
  };
}

export type Store = ReturnType<typeof createStore>;
