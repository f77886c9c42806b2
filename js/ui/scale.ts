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

export function logit(low: number, high: number): Scale {
  const even = linear(odds(low), odds(high));
  const position = (value: number) => even.position(odds(clamp(value, low, high)));
  return {
    position,
    ticks(most) {
      const tails = range(8).flatMap((place) => {
        const tail = 10 ** -(place + 1);
        const short = `1e-${place + 1}`;
        return [tail, 1 - tail].map((value, end): [number, string] => [
          value,
          place < 4 ? value.toFixed(place + 1) : end ? `1−${short}` : short,
        ]);
      });
      const kept: [number, string][] = [];
      for (const [value, label] of [[0.5, "0.5"] as const, ...tails]) {
        const isClear = kept.every(
          ([other]) => Math.abs(position(other) - position(value)) > 1 / most,
        );
        if (Math.abs(position(value) - 0.5) < 0.48 && isClear) kept.push([value, label]);
      }
      return kept;
    },
  };
}
