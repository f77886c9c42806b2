import { h } from "../../ui/dom";
import { linear } from "../../ui/scale";
import type { Num } from "../../wire";

/** Each slice's value and interval beside the whole's value, all on one scale. */
export function whiskers({
  values,
  low,
  high,
  whole,
}: Record<"values" | "low" | "high" | "whole", Num[]>) {
  const all = [...values, ...low, ...high, ...whole].map(Number).filter(Number.isFinite);
  const { position } = linear(Math.min(...all), Math.max(...all));
  const at = (value: Num) => `${(position(Number(value)) * 100).toFixed(1)}%`;
  const whisker = (place: number) => {
    const marks = { low: low[place], high: high[place], value: values[place], whole: whole[0] };
    const style = Object.entries(marks).map(([name, each]) => `--${name}:${at(each)}`);
    return (
      !Number.isNaN(Number(values[place])) &&
      h("span", { class: "cmw-whisker", style: style.join(";") })
    );
  };
  return { whisker, wholeAt: at(whole[0]) };
}
