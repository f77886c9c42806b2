import { leastBy } from "../numbers";
import type { Packed, WireStops } from "../wire";
import { type Floats, unpack } from "./packing";

/** Counts and metrics at a run of thresholds. A metric is unpacked when it is first read. */
export class Stops {
  static #known = new WeakMap<WireStops, Stops>();
  readonly thresholds: Floats;
  readonly ties: Floats;
  readonly actual: Floats;
  readonly predicted: Floats;
  readonly counts: Floats;
  readonly costs: Floats | null;
  #metrics: Record<string, Packed>;
  #series = new Map<string, Floats>();

  private constructor(wire: WireStops) {
    this.thresholds = unpack(wire.thresholds);
    this.ties = unpack(wire.ties);
    this.actual = unpack(wire.actual);
    this.predicted = unpack(wire.predicted);
    this.counts = unpack(wire.counts);
    this.costs = wire.costs ? unpack(wire.costs) : null;
    this.#metrics = wire.metrics;
  }

  static of(wire: WireStops): Stops {
    const stops = Stops.#known.get(wire) ?? new Stops(wire);
    Stops.#known.set(wire, stops);
    return stops;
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

  at(threshold: number): Frame | undefined {
    const stop = this.thresholds.indexOf(threshold);
    return stop < 0 ? undefined : new Frame(this, stop);
  }

  nearest(threshold: number): Frame {
    const gap = (each: number) => (each === threshold ? 0 : Math.abs(each - threshold));
    return new Frame(this, leastBy(this.thresholds, gap));
  }
}

/** One table with its metrics. */
export class Frame {
  constructor(
    readonly stops: Stops,
    readonly stop: number,
  ) {}

  get threshold(): number {
    return this.stops.thresholds[this.stop];
  }

  value(name: string, code = 0): number {
    return this.stops.series(name, code)[this.stop] ?? Number.NaN;
  }
}
