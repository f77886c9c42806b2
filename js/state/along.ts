import { computed } from "@preact/signals-core";
import type { Policy } from "../wire";
import type { Link } from "./link";
import { isPlain, isSamePolicy, thresholdOf } from "./policy";
import { remote } from "./remote";
import { Frame, Stops } from "./stops";

/** The policy less the threshold that moves: that of a class, or the shared one. */
function fixedPart({ threshold, thresholds }: Policy, code: number | null): Policy {
  const others = Object.entries(thresholds).filter(([own]) => own !== String(code));
  return { threshold: code === null ? 0 : threshold, thresholds: Object.fromEntries(others) };
}

/**
 * Where a table cannot be composed from columns, Python counts the stops of the handle on the
 * slider as soon as it is there, so that its drag need not wait.
 */
export function alongHandle(link: Link, policy: () => Policy, handledClass: () => number | null) {
  const asked = computed(() => {
    if (link.scene.value.slider?.areColumnsApart !== false) return null;
    const code = handledClass();
    return code !== null || !isPlain(policy()) ? { code, fixed: fixedPart(policy(), code) } : null;
  });
  const along = remote(link, () => asked.value && { ask: "along", with: asked.value });
  const stops = computed(() => (along.isCurrent.value ? along.answer.value?.stops : undefined));
  const frameOf = (wanted: Policy): Frame | undefined => {
    if (!asked.value || !stops.value) return;
    const { code, fixed } = asked.value;
    if (!isSamePolicy(fixedPart(wanted, code), fixed)) return;
    const found = Stops.of(stops.value).at(thresholdOf(wanted, code ?? -1));
    return found && new Frame(found.stops, found.stop, wanted);
  };
  return frameOf;
}
