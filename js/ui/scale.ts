import { clamp, range } from "../numbers";

export interface Scale {
  /** From 0 to 1. Values beyond the ends are at the ends. */
  position(value: number): number;
  ticks(most: number): [value: number, label: string][];
}

const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 4,
});

export function linear(low: number, high: number): Scale {
  const span = high - low || 1;
  return {
    position: (value) => clamp((value - low) / span, 0, 1),
    ticks(most) {
      const unit = 10 ** Math.floor(Math.log10(span / most));
      const step = unit * ([1, 2, 2.5, 5].find((each) => each * unit >= span / most) ?? 10);
      const first = Math.ceil(low / step);
      return range(Math.floor(high / step + 1e-9) - first + 1).map((place) => {
        const value = Number(((first + place) * step).toPrecision(12));
        return [value, (step >= 1000 ? compact.format(value) : String(value)).replace("-", "−")];
      });
    },
  };
}

const odds = (share: number) => Math.log(share / (1 - share));

/** A tail of 1e-3 is 0.001 at the low end, and 0.999 at the high one. */
const decade = (digits: number): [number, string][] =>
  [10 ** -digits, 1 - 10 ** -digits].map((value, end) => [
    value,
    digits < 5 ? value.toFixed(digits) : `${end ? "1−" : ""}1e-${digits}`,
  ]);

// The roundest first, since each is kept only if it is clear of those before it.
const LOGIT_TICKS: [number, string][] = [
  [0.5, "0.5"],
  ...range(15).flatMap((place) => decade(place + 1)),
  ...[0.25, 0.75, 0.03, 0.97, 0.003, 0.997].map((each): [number, string] => [each, String(each)]),
];

function spaced(ticks: [number, string][], position: Scale["position"], most: number) {
  const kept: [number, string][] = [];
  for (const tick of ticks) {
    if (kept.every(([other]) => Math.abs(position(other) - position(tick[0])) > 1 / (most + 1)))
      kept.push(tick);
  }
  return kept;
}

export function logit(low: number, high: number): Scale {
  const even = linear(odds(low), odds(high));
  const position = (value: number) => even.position(odds(clamp(value, low, high)));
  const inside = LOGIT_TICKS.filter(([value]) => Math.abs(position(value) - 0.5) < 0.48);
  return { position, ticks: (most) => spaced(inside, position, most) };
}

/** A logit scale that holds all of these shares, with a place of their own for 0 and for 1. */
export function logitAround(shares: number[]): Scale {
  const END = 0.1;
  const inner = shares.filter((share) => share > 0 && share < 1);
  const middle = logit(Math.min(0.4, ...inner), Math.max(0.6, ...inner));
  const position = (share: number) =>
    share <= 0 ? 0 : share >= 1 ? 1 : END + (1 - 2 * END) * middle.position(share);
  return {
    position,
    ticks: (most) => spaced([[0, "0"], [1, "1"], ...middle.ticks(99)], position, most + 1),
  };
}
