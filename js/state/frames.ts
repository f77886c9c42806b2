import { computed, type ReadonlySignal } from "@preact/signals-core";
import type { Exact, Metric, Policy, Slider, WireStops } from "../wire";
import { alongHandle } from "./along";
import { Composer } from "./composing";
import { handledClassIn } from "./handles";
import type { Link } from "./link";
import { isPlain, isSamePolicy, thresholdOf } from "./policy";
import { overdue } from "./remote";
import { Frame, Stops } from "./stops";

/** The table of any policy, from whichever stops and tables Python has sent. */
export function frames(
  link: Link,
  stops: ReadonlySignal<Stops>,
  exact: ReadonlySignal<Exact | null>,
  everyStops: () => (WireStops | null | undefined)[],
  metric: (name: string) => Metric | undefined,
) {
  const { scene, settings, host } = link;
  const frameAt = (threshold: number) =>
    everyStops()
      .map((wire) => wire && !wire.policy && Stops.of(wire).at(threshold))
      .find(Boolean) || undefined;
  const policy = computed(
    () =>
      ({ threshold: settings.threshold.value, thresholds: settings.thresholds.value }) as Policy,
  );
  const counted = computed(() =>
    [...(exact.value?.policies ?? []), ...everyStops()].flatMap((each) =>
      each?.policy ? new Frame(Stops.of(each), 0) : [],
    ),
  );
  const countedAt = (wanted: Policy) =>
    counted.value.find((each) => isSamePolicy(each.policy, wanted));
  const isLate = overdue(
    () => !isPlain(policy.value) && !countedAt(policy.value),
    () => exact.value,
  );
  const composer = computed(
    () => new Composer(stops.value, scene.value.names.length, scene.value.slider as Slider, metric),
  );

  const along = alongHandle(
    link,
    () => policy.value,
    () => handledClassIn(link),
  );

  function frameOf(wanted: Policy): Frame | undefined {
    if (isPlain(wanted)) return frameAt(Number(wanted.threshold));
    const { negative, areColumnsApart } = scene.value.slider as Slider;
    const whole = countedAt(wanted);
    if (!areColumnsApart) return along(wanted) ?? whole;
    if (whole) return whole;
    const known = new Map<number, Frame | undefined>();
    const sourceOf = (code: number, threshold: number) => {
      const table = counted.value.find(
        (each) => thresholdOf(each.policy, code, negative) === threshold,
      );
      if (!table && !known.has(threshold)) known.set(threshold, frameAt(threshold));
      return table ?? known.get(threshold);
    };
    const isAwaited = wanted === policy.value && !host.isPage && !isLate.value;
    const trailing = counted.value[0] ?? frameAt(thresholdOf(wanted, -1));
    return composer.value.frame(wanted, sourceOf, isAwaited ? trailing : undefined);
  }

  return { policy, frameAt, frameOf };
}
