// A predicted class's column follows from its own threshold alone. So the table of a band, or of a
// threshold per class, is put together from columns of the stops, and a drag needs no Python.

import type { Metric, Policy, Slider } from "../wire";
import { type Floats, unpack } from "./packing";
import { endsOf, thresholdOf } from "./policy";
import { Frame, type Table } from "./stops";

const RATIO = /^\{(\w+)\} \/ \{(\w+)\}$/;

export class Composer {
  readonly #actual: Float64Array;
  readonly #predicted: Float64Array;
  /** The place of each row's abstained cell is this plus its code. */
  readonly #abstained: number;
  readonly #rowTotals: Float64Array;
  readonly #abstaining: Floats | null;
  readonly #places = new Map<number, number>();
  readonly #targets = new WeakMap<Table, Int32Array>();

  constructor(
    readonly stops: Table,
    readonly size: number,
    readonly slider: Slider,
    readonly metric: (name: string) => Metric | undefined,
  ) {
    const decided = [...stops.actual.keys()].filter((cell) => stops.predicted[cell] < size);
    const classes = [...Array(size).keys()];
    this.#abstained = decided.length;
    this.#actual = Float64Array.from([...decided.map((cell) => stops.actual[cell]), ...classes]);
    this.#predicted = this.#actual.map((_, place) => stops.predicted[decided[place]] ?? size);
    this.#actual.forEach((code, place) => {
      this.#places.set(code * (size + 1) + this.#predicted[place], place);
    });
    this.#rowTotals = new Float64Array(size);
    stops.actual.forEach((code, cell) => {
      this.#rowTotals[code] += stops.counts[cell * stops.thresholds.length];
    });
    this.#abstaining = slider.abstaining ? unpack(slider.abstaining) : null;
  }

  /**
   * `sourceOf` gives a table in which a class has this threshold. Figures that are no sum of cells,
   * such as the MCC, are those of `trailing` until Python has counted.
   */
  frame(
    policy: Policy,
    sourceOf: (code: number, threshold: number) => Frame | undefined,
    trailing?: Frame,
  ): Frame | undefined {
    const sources: Frame[] = [];
    for (let code = 0; code < this.size; code++) {
      const source = sourceOf(code, thresholdOf(policy, code, this.slider.negative));
      if (!source) return;
      sources.push(source);
    }
    const { counts, costs } = this.#cells(sources);
    const sums = this.#sums(counts, costs);
    const own = (name: string) => {
      const [, above, below] = RATIO.exec(this.metric(name)?.formula ?? "") ?? [];
      return sums.get(name) ?? Number(sums.get(above)) / Number(sums.get(below));
    };
    const lacks = (name: string) => {
      const { formula = "", perClass } = this.metric(name) ?? {};
      return !perClass && !sums.has(name) && !RATIO.test(formula);
    };
    const value = (name: string, code: number) => {
      if (this.metric(name)?.perClass) return sources[code]?.value(name, code);
      return lacks(name) ? trailing?.value(name) : own(name);
    };
    const table: Table = {
      thresholds: Float64Array.of(endsOf(policy.threshold)[1]),
      ties: Float64Array.of(0),
      actual: this.#actual,
      predicted: this.#predicted,
      counts,
      costs: this.#abstaining && costs,
      policy,
      lacks,
      series: (name, code = 0) => Float64Array.of(value(name, code) ?? Number.NaN),
    };
    return new Frame(table, 0);
  }

  #cells(sources: Frame[]) {
    const [counts, costs] = [0, 0].map(() => new Float64Array(this.#actual.length));
    counts.set(this.#rowTotals, this.#abstained);
    for (const table of new Set(sources.map(({ stops }) => stops))) {
      this.#targetsOf(table).forEach((place, cell) => {
        const source = sources[table.predicted[cell]];
        if (place < 0 || source?.stops !== table) return;
        const at = cell * table.thresholds.length + source.stop;
        counts[place] = table.counts[at];
        costs[place] = table.costs?.[at] ?? 0;
        counts[this.#abstained + table.actual[cell]] -= table.counts[at];
      });
    }
    this.#rowTotals.forEach((total, code) => {
      const place = this.#abstained + code;
      // Fractional weights leave dust where nothing remains.
      if (counts[place] < Math.min(total * 1e-11, 0.5)) counts[place] = 0;
      costs[place] = counts[place] * (this.#abstaining?.[code] ?? 0);
    });
    return { counts, costs };
  }

  #targetsOf(table: Table): Int32Array {
    const place = (code: number, cell: number) =>
      this.#places.get(code * (this.size + 1) + table.predicted[cell]) ?? -1;
    const targets = this.#targets.get(table) ?? Int32Array.from(table.actual, place);
    this.#targets.set(table, targets);
    return targets;
  }

  #sums(counts: Float64Array, costs: Float64Array): Map<string, number> {
    let [correct, covered, abstained, cost] = [0, 0, 0, 0];
    counts.forEach((count, place) => {
      if (this.#actual[place] === this.#predicted[place]) correct += count;
      if (place < this.#abstained) covered += count;
      else abstained += count;
      cost += costs[place];
    });
    const [n, majority] = ["n", "majority"].map((name) => this.stops.series(name)[0]);
    const sums = { correct, covered, abstained, n, majority, ...(this.#abstaining && { cost }) };
    return new Map(Object.entries(sums));
  }
}
