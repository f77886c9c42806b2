import { clamp } from "../../numbers";
import type { Floats } from "../../state/packing";
import type { Store } from "../../state/store";

const BARS = 100;

/** Each side has its own height, on a root scale, so that a rare class and its tail both show. */
export function barsPath(bars: ArrayLike<number>, sign: number): string {
  const tallest = Math.max(...Array.from(bars));
  const bar = (amount: number, place: number) =>
    amount > 0
      ? `M${place + 0.09},${sign * 1.2}h.82v${sign * Math.max(1.6, 48 * Math.sqrt(amount / tallest))}h-.82`
      : "";
  return Array.from(bars, bar).join("");
}

/** The right and the wrong predictions of one class, from how they fall away between the stops. */
export function barsOfClass(store: Store, code: number, positions: Floats): Floats[] {
  return ["tp", "fp"].map((name) => {
    const [passing, bars] = [store.stops.value.series(name, code), new Float64Array(BARS)];
    const barAt = (position: number) => clamp(Math.floor(position * BARS), 0, BARS - 1);
    for (let stop = 0; stop + 1 < passing.length; stop++) {
      const first = barAt(positions[stop] + 1e-9);
      const last = Math.max(first, barAt(positions[stop + 1] - 1e-9));
      const share = (passing[stop] - passing[stop + 1]) / (last - first + 1);
      for (let bar = first; bar <= last; bar++) bars[bar] += share;
    }
    return bars;
  });
}
