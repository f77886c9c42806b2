import { computed, signal } from "@preact/signals-core";
import type { Cell, Metric, Outcome, Settings } from "../wire";
import { labelList } from "./labels";
import type { Link } from "./link";
import { toWire, unpack } from "./packing";
import { remote } from "./remote";
import { isSame } from "./same";
import { Cells, Lines, Sheet, Tally } from "./sheet";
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

  const frameAt = (threshold: number) =>
    [
      full.value?.stops,
      scene.value.stops,
      exact.value?.stops,
      optima.answer.value?.stops,
      full.value?.pinned,
    ]
      .map((wire) => wire && Stops.of(wire).at(threshold))
      .find(Boolean);
  const wanted = computed(() =>
    scene.value.slider ? frameAt(Number(settings.threshold.value)) : new Frame(stops.value, 0),
  );
  // Until Python has counted a new threshold, the last table stays, under its own threshold.
  let last: [number, Frame] | undefined;
  const frame = computed(() => {
    const { revision } = scene.value;
    const kept = last?.[0] === revision ? last[1] : undefined;
    last = [
      revision,
      wanted.value ?? kept ?? stops.value.nearest(Number(settings.threshold.value)),
    ];
    return last[1];
  });
  /** The table that changes are measured from: another model's, or a pinned threshold's. */
  const reference = computed(() => {
    const pin = settings.pinned_threshold.value;
    if (exact.value?.rival) return new Frame(Stops.of(exact.value.rival), 0);
    return (pin !== null && frameAt(Number(pin))) || null;
  });
  const isPending = computed(
    () =>
      !wanted.value ||
      link.commands.value.length > 0 ||
      Object.entries(scene.value.basis).some(
        ([key, value]) => !isSame(value, settings[key as keyof Settings].value),
      ),
  );

  const size = computed(() => scene.value.names.length);
  const ownStops = computed(() => frame.value.stops);
  const referenceStops = computed(() => reference.value?.stops);
  const hasBackground = computed(() => scene.value.unit.hasBackground);
  const hasAbstained = computed(() =>
    [stops.value, referenceStops.value].some((each) => each?.predicted.includes(size.value)),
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
    () => new Cells(lines.value, [ownStops.value, referenceStops.value ?? []].flat()),
  );
  const sheet = computed(() => {
    const [now, before] = [frame.value, reference.value].map(
      (each, source) => each && new Tally(cells.value, cells.value.targets[source], each),
    );
    return new Sheet(now as Tally, before, settings.normalize.value);
  });

  const metrics = computed(() => new Map(scene.value.metrics.map((each) => [each.name, each])));
  const offered = (names: string[]) => names.flatMap((name) => metrics.value.get(name) ?? []);
  const atThreshold = (): Partial<Settings> =>
    scene.value.slider ? { threshold: toWire(frame.value.threshold) } : {};
  const intervals = remote(link, () =>
    settings.show_intervals.value ? { ask: "intervals", settings: atThreshold() } : null,
  );
  const bounds = computed(() => {
    const packed = Object.entries(intervals.answer.value ?? {});
    return new Map(packed.map(([name, values]) => [name, unpack(values)]));
  });
  const positive = computed(() => (size.value === 2 ? scene.value.positive : null));
  const selected = computed(() => settings.selected_cell.value ?? settings.selected_class.value);
  const message = signal("");
  let grabbedAt = settings.threshold.peek();
  let movedTo = grabbedAt;

  return {
    link,
    settings,
    scene,
    stops,
    axes,
    frame,
    frameAt,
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
    interval(name: string, code = 0): [number, number] | null {
      const both = bounds.value.get(name);
      return both ? [both[code], both[both.length / 2 + code]] : null;
    },
    setThreshold(threshold: number) {
      message.value = "";
      movedTo = toWire(threshold);
      if (scene.value.slider) link.set({ threshold: movedTo }, link.grabbed);
    },
    /** The whole drag is for this model and label, even if another arrives before it ends. */
    grabThreshold() {
      link.grabbed = scene.value;
      grabbedAt = movedTo = settings.threshold.value;
    },
    /** Sent again, since Python may have set another threshold during the drag. */
    releaseThreshold(isCancelled: boolean) {
      const { grabbed } = link;
      link.grabbed = undefined;
      if (grabbed?.slider && scene.value.slider)
        link.set({ threshold: isCancelled ? grabbedAt : movedTo }, grabbed);
    },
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
