import type { Level, Num, Policy, Settings } from "../wire";

/** The two ends of a band. One threshold is both. */
export const endsOf = (level: Level | null) =>
  (Array.isArray(level) ? level : [level, level]).map(Number) as [low: number, high: number];

export const isBand = ({ threshold }: Policy) => Array.isArray(threshold);

export const ownCount = ({ thresholds }: Policy) => Object.keys(thresholds).length;

export const isPlain = (policy: Policy) => !isBand(policy) && !ownCount(policy);

export const plain = (threshold: Level): Policy => ({ threshold, thresholds: {} });

/** The threshold that decides whether this class is predicted. A band's low end is `negative`'s. */
export const thresholdOf = (policy: Policy, code: number, negative?: number | null) =>
  Number(policy.thresholds[code] ?? endsOf(policy.threshold)[Number(code !== negative)]);

export function isSamePolicy(one: Policy, other: Policy): boolean {
  return (
    String(one.threshold) === String(other.threshold) &&
    ownCount(one) === ownCount(other) &&
    Object.entries(one.thresholds).every(([code, at]) => at === other.thresholds[code])
  );
}

/** The settings after a change, which may name only some classes' thresholds. */
export function changed<Values extends Partial<Settings>>(
  values: Values,
  changes: Partial<Settings>,
): Values {
  const own = changes.thresholds && Object.entries({ ...values.thresholds, ...changes.thresholds });
  const kept = own?.filter((entry): entry is [string, Num] => entry[1] !== null);
  return { ...values, ...changes, ...(kept && { thresholds: Object.fromEntries(kept) }) };
}
