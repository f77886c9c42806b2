import { endsOf, ownCount } from "../../state/policy";
import * as format from "../../ui/format";
import type { Level, Policy } from "../../wire";

/** "0.5", or "0.1 to 0.5" for a band. */
export const levelText = (level: Level) =>
  (Array.isArray(level) ? endsOf(level) : [Number(level)]).map(format.threshold).join(" to ");

export const levelName = (level: Level) =>
  `${Array.isArray(level) ? "band" : "threshold"} ${levelText(level)}`;

export const ownText = (policy: Policy) =>
  ownCount(policy) ? `, or ${format.plural(ownCount(policy), "class’s", "classes’")} own` : "";

export const policyName = (policy: Policy) => levelName(policy.threshold) + ownText(policy);
