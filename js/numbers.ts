export const clamp = (value: number, low: number, high: number) =>
  Math.max(low, Math.min(high, value));

export const range = (length: number) => Array.from({ length }, (_, place) => place);

/** The place of the value with the least cost. A cost of NaN never wins. */
export function leastBy(values: ArrayLike<number>, cost: (value: number, place: number) => number) {
  let [best, least] = [0, Number.POSITIVE_INFINITY];
  for (let place = 0; place < values.length; place++) {
    const own = cost(values[place], place);
    if (own < least) [best, least] = [place, own];
  }
  return best;
}
