import { leastBy } from "../numbers";
import type { Packed, Policy, WireSeries, WireStops } from "../wire";
import { type Floats, toWire, unpack } from "./packing";
import { plain, thresholdOf } from "./policy";

/** What a frame calls the threshold of a class, which no metric can be called. */
export const OWN_THRESHOLD = "own threshold";

/** Metrics at a run of thresholds. Each is unpacked when it is first read. */
export class Series {
  readonly thresholds: Floats;
  #metrics: Record<string, Packed>;
  #series = new Map<string, Floats>();

  constructor(wire: WireSeries) {
    this.thresholds = unpack(wire.thresholds);
    this.#metrics = wire.metrics;
  }

  /** A metric at every stop. An overall one takes no class. */
  series(name: string, code = 0): Floats {
    let all = this.#series.get(name);
    if (!all) {
      all = Object.hasOwn(this.#metrics, name) ? unpack(this.#metrics[name]) : new Float32Array();
      this.#series.set(name, all);
    }
    const length = this.thresholds.length;
    return all.subarray(code * length, (code + 1) * length);
  }
}

/** The same with the counts of every cell. */
export class Stops extends Series {
  static #known = new WeakMap<WireStops, Stops>();
  readonly ties: Floats;
  readonly actual: Floats;
  readonly predicted: Floats;
  readonly counts: Floats;
  readonly costs: Floats | null;
  readonly labels?: Series;
  readonly policy?: Policy;

  private constructor(wire: WireStops) {
    super(wire);
    this.ties = unpack(wire.ties);
    this.actual = unpack(wire.actual);
    this.predicted = unpack(wire.predicted);
    this.counts = unpack(wire.counts);
    this.costs = wire.costs ? unpack(wire.costs) : null;
    this.labels = wire.labels && new Series(wire.labels);
    this.policy = wire.policy;
  }

  static of(wire: WireStops): Stops {
    const stops = Stops.#known.get(wire) ?? new Stops(wire);
    Stops.#known.set(wire, stops);
    return stops;
  }

  at(threshold: number): Frame | undefined {
    const stop = this.thresholds.indexOf(threshold);
    return stop < 0 ? undefined : new Frame(this, stop);
  }

  nearest(threshold: number): Frame {
    const gap = (each: number) => (each === threshold ? 0 : Math.abs(each - threshold));
    return new Frame(this, leastBy(this.thresholds, gap));
  }
}

/** Stops, or a table that was put together from them, which `lacks` some figures. */
export type Table = Omit<Stops, "at" | "nearest"> & { lacks?(name: string): boolean };

/** One table with its metrics. */
export class Frame<Of extends Pick<Table, "thresholds" | "series" | "policy"> = Table> {
  constructor(
    readonly stops: Of,
    readonly stop: number,
    /** Where the stops are those of one handle among several. */
    readonly own?: Policy,
  ) {}

  get threshold(): number {
    return this.own ? Number(this.own.threshold) : this.stops.thresholds[this.stop];
  }

  get policy(): Policy {
    return this.own ?? this.stops.policy ?? plain(toWire(this.threshold));
  }

  value(name: string, code = 0): number {
    if (name === OWN_THRESHOLD) return thresholdOf(this.policy, code);
    return this.stops.series(name, code)[this.stop] ?? Number.NaN;
  }
}
