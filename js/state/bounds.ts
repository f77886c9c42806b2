import { computed, type ReadonlySignal } from "@preact/signals-core";
import type { Answers } from "../wire";
import { unpack } from "./packing";

/** Looks up the bounds in an answer: by metric, all the lows and then all the highs. */
export function boundsIn(answer: ReadonlySignal<Answers["intervals"] | undefined>) {
  const bounds = computed(() => {
    const packed = Object.entries(answer.value ?? {});
    return new Map(packed.map(([name, values]) => [name, unpack(values)]));
  });
  return (name: string, code = 0): [number, number] | null => {
    const both = bounds.value.get(name);
    return both ? [both[code], both[both.length / 2 + code]] : null;
  };
}
