// Numbers as people read them. Rates arrive rounded, from cmwidget/_export/numbers.py.

const formatter = (options: Intl.NumberFormatOptions) =>
  new Intl.NumberFormat("en-US", { roundingMode: "halfEven", ...options } as typeof options).format;
const decimals = [0, 1, 2].map((maximumFractionDigits) => formatter({ maximumFractionDigits }));
const twoDigits = formatter({ maximumSignificantDigits: 2 });
const threeDecimals = formatter({ minimumFractionDigits: 3 });

function written(value: number, write: (size: number) => string): string {
  return Number.isNaN(value) ? "–" : `${value < 0 ? "−" : ""}${write(Math.abs(value))}`;
}

/** Never in scientific notation. A weighted count has fewer decimals as it grows. */
export const count = (value: number) =>
  written(value, (size) =>
    (size < 0.1 ? twoDigits : decimals[Number(size < 100) + Number(size < 10_000)])(size),
  );

const nearEnd = (size: number, low: string, high: string) =>
  (size > 0 && size < 0.0005 && low) || (size < 1 && size >= 0.9995 && high);

export const rate = (value: number) =>
  written(value, (size) => nearEnd(size, "<0.001", ">0.999") || threeDecimals(size));

/** An end that is nearly 0 or 1 is rounded outwards, since "–>0.999" would read as an arrow. */
export const interval = ([low, high]: number[]) =>
  [
    rate(low).replace("<0.001", "0.000").replace(">", ""),
    rate(high).replace(">0.999", "1.000").replace("<", ""),
  ].join("–");

export const percent = (share: number) =>
  written(
    share,
    (size) => nearEnd(size, "<0.1%", ">99.9%") || `${size === 1 ? 100 : (size * 100).toFixed(1)}%`,
  );

const compact = formatter({ notation: "compact" });

export const briefCount = (value: number) => written(value, compact);

export const briefPercent = (share: number) =>
  written(share, (size) =>
    size < 0.005 ? "<1%" : size >= 0.995 && size < 1 ? ">99%" : `${Math.round(size * 100)}%`,
  );

const inFull = formatter({ maximumSignificantDigits: 10 });

/** With digits enough to calculate with. */
export const precise = (value: number) => written(value, inFull);

/** In full, so that typing it gives the same threshold. */
export const threshold = (value: number) => String(value).replace("Infinity", "inf");

export function change(value: number, write: (value: number) => string): string {
  if (!Number.isFinite(value)) return "–";
  return value === 0 ? "±0" : `${value > 0 ? "+" : "−"}${write(Math.abs(value))}`;
}

export const plural = (amount: number, noun: string, nouns = `${noun}s`) =>
  `${count(amount)} ${amount === 1 ? noun : nouns}`;

export const FONT =
  'Inter, system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", sans-serif';
const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

export function textWidth(text: string, size = 13): number {
  ruler.font = `500 ${size}px ${FONT}`;
  return ruler.measureText(text).width;
}
