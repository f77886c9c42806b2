import type { Cell, Settings } from "../wire";
import type { Floats } from "./packing";
import type { Frame, Table } from "./stops";

export const CORRECT = 0;
export const WRONG = 1;
const NEITHER = 2;

/** The rows and columns of the matrix, before any transposing. A line is one of them. */
export class Lines {
  /** The code of each row, and of each column. */
  readonly actual: number[];
  readonly predicted: number[];
  /** The line of each code. Classes out of focus share the line of "other". */
  readonly of: Int32Array;

  constructor(
    readonly classCount: number,
    order: number[],
    focus: number[] | null,
    hasAbstained: boolean,
    readonly hasBackground = false,
  ) {
    const inFocus = new Set(focus);
    const classes = focus ? [...order.filter((code) => inFocus.has(code)), classCount + 1] : order;
    this.predicted = hasAbstained || hasBackground ? [...classes, classCount] : classes;
    this.actual = hasBackground ? this.predicted : classes;
    this.of = new Int32Array(classCount + 2).fill(classes.length - 1);
    this.of[classCount] = classes.length;
    for (const [line, code] of this.actual.entries()) this.of[code] = line;
  }

  kind([actual, predicted]: Cell): number {
    if (predicted === this.classCount && !this.hasBackground) return NEITHER;
    if (actual !== predicted) return WRONG;
    return actual < this.classCount ? CORRECT : NEITHER;
  }
}

/** Which cells can hold rows, and where each of the stops' cells adds up. A drag keeps this. */
export class Cells {
  readonly rows: number[] = [];
  readonly columns: number[] = [];
  readonly kinds: number[] = [];
  readonly targets: Int32Array[];
  #places = new Map<number, number>();

  constructor(
    readonly lines: Lines,
    sources: Table[],
  ) {
    this.targets = sources.map(({ actual, predicted }) =>
      Int32Array.from(actual, (code, cell) => this.#add(lines.of[code], lines.of[predicted[cell]])),
    );
  }

  #add(row: number, column: number): number {
    let place = this.find(row, column);
    if (place < 0) {
      place = this.rows.push(row) - 1;
      this.columns.push(column);
      this.kinds.push(this.lines.kind([this.lines.actual[row], this.lines.predicted[column]]));
      this.#places.set(row * (this.lines.actual.length + 1) + column, place);
    }
    return place;
  }

  find(row: number, column: number): number {
    return this.#places.get(row * (this.lines.actual.length + 1) + column) ?? -1;
  }
}

/** One table on the cells, with its totals. */
export class Tally {
  readonly counts: Float64Array;
  readonly costs: Float64Array | null;
  readonly rowTotals: Float64Array;
  readonly columnTotals: Float64Array;
  total = 0;

  constructor(
    readonly cells: Cells,
    targets: Int32Array,
    { stops, stop }: Frame,
  ) {
    const gather = (values: Floats) => {
      const sums = new Float64Array(cells.rows.length);
      const length = stops.thresholds.length;
      for (let cell = 0; cell < targets.length; cell++) {
        sums[targets[cell]] += values[cell * length + stop];
      }
      return sums;
    };
    this.counts = gather(stops.counts);
    this.costs = stops.costs && gather(stops.costs);
    this.rowTotals = new Float64Array(cells.lines.actual.length);
    this.columnTotals = new Float64Array(cells.lines.predicted.length);
    this.counts.forEach((count, place) => {
      this.rowTotals[cells.rows[place]] += count;
      this.columnTotals[cells.columns[place]] += count;
      this.total += count;
    });
  }

  value(row: number, column: number, place: number, normalize: Settings["normalize"]): number {
    const count = this.counts[place] ?? 0;
    if (!normalize) return count;
    if (normalize === "all") return count / this.total;
    return count / (normalize === "true" ? this.rowTotals[row] : this.columnTotals[column]);
  }
}

/** What every grid draws: a number, a kind and a strength of colour for each cell. */
export class Sheet {
  readonly kinds: number[];
  readonly strengths: Float32Array;

  constructor(
    readonly now: Tally,
    /** With this, cells show the change from it, as better or worse. */
    readonly before: Tally | null,
    readonly normalize: Settings["normalize"],
  ) {
    const { rows, columns, kinds, lines } = now.cells;
    // Four cells are too few to scale among themselves, so each is as strong as its share.
    const isAbsolute = lines.actual.length === 2 && !before;
    const values = new Float64Array(rows.length).map((_, place) =>
      isAbsolute
        ? now.value(rows[place], columns[place], place, normalize ?? "true")
        : this.value(rows[place], columns[place], place),
    );
    this.kinds = before
      ? kinds.map((kind, place) => (kind === NEITHER || values[place] > 0 ? kind : 1 - kind))
      : kinds;
    const largest = [0, 0, 0];
    const scale = (place: number) => (before ? 0 : kinds[place]);
    values.forEach((value, place) => {
      if (Math.abs(value) > largest[scale(place)]) largest[scale(place)] = Math.abs(value);
    });
    this.strengths = new Float32Array(rows.length).map(
      (_, place) =>
        (isAbsolute
          ? Math.sqrt(values[place])
          : (Math.abs(values[place]) / largest[scale(place)]) ** 0.7) || 0,
    );
  }

  value(row: number, column: number, place = this.now.cells.find(row, column)): number {
    const now = this.now.value(row, column, place, this.normalize);
    if (!this.before) return now;
    const change = now - this.before.value(row, column, place, this.normalize);
    // Sums of fractional weights differ in their last digits with the order of adding.
    return Math.abs(change) < Math.min(Math.abs(now) * 1e-11, 0.5) ? 0 : change;
  }

  count([actual, predicted]: Cell, tally = this.now): number {
    const { lines } = tally.cells;
    return tally.counts[tally.cells.find(lines.of[actual], lines.of[predicted])] ?? 0;
  }
}
