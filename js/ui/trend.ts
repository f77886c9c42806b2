// Values along steps, periods or folds. It is a slider over the points of its first line.

import { clamp, leastBy } from "../numbers";
import { svg } from "./dom";
import { dragging } from "./drag";
import { textWidth } from "./format";
import { isNotebookKey } from "./keys";
import { linear } from "./scale";
import { stepOf } from "./steps";

export interface TrendLine {
  name?: string;
  tone: "blue" | "orange" | "grey";
  x: number[];
  y: number[];
  low?: number[];
  high?: number[];
}

export interface Trend {
  title: string;
  lines: TrendLine[];
  /** The name of each point of the first line, where its x means nothing to a reader. */
  names?: string[];
  /** Without this the points stand alone, as folds do. */
  isJoined: boolean;
  isFromZero?: boolean;
  /** A level to judge the points by, and how far the stripe around it reaches. */
  guide?: [level: number, reach: number];
  label(place: number): string;
  current(): number;
  pointed: { value: number | null };
  choose(place: number): void;
  /** Whether every move chooses, and not only a click or Enter. */
  isScrubbed: boolean;
}

const [TOP, BOTTOM, SIZE, MOST_DOTS, LONGEST_NAME] = [8, 20, 10, 60, 12];

const shortened = (name = "") =>
  name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;

function verticalScale({ lines, guide, isFromZero }: Trend, most: number) {
  const values = lines.flatMap(({ y, low = [], high = [] }) => [...y, ...low, ...high]);
  if (guide) values.push(guide[0] - guide[1], guide[0] + guide[1]);
  const finite = [...values, ...(isFromZero ? [0] : [])].filter(Number.isFinite);
  const low = finite.length ? finite.reduce((one, other) => Math.min(one, other)) : 0;
  const high = finite.reduce((one, other) => Math.max(one, other), low);
  // Out to the ticks on either side, so that no line runs above the last of them.
  const [[first], [second] = [first + (high - low)]] = linear(
    low,
    high > low ? high : low + 0.1,
  ).ticks(most);
  const step = second - first || 1;
  const [from, to] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const [bottom, top] = to > from ? [from, to] : from > 0 ? [from - 1, from] : [from, from + 1];
  const scale = linear(bottom * step, top * step);
  const margin = step / 1000;
  return {
    ...scale,
    ticks: linear(bottom * step - margin, top * step + margin).ticks(top - bottom + 0.01),
  };
}

/** The stretches of a line in which every point has a value. */
function stretches(values: number[]): number[][] {
  const found: number[][] = [[]];
  values.forEach((value, place) => {
    if (Number.isFinite(value)) found[found.length - 1].push(place);
    else found.push([]);
  });
  return found.filter((each) => each.length);
}

export function trend(spec: Trend, width: number, height: number): SVGElement {
  const { lines, names, guide, pointed, isJoined } = spec;
  const [{ x: xs, y: ys }] = lines;
  const y = verticalScale(spec, clamp(Math.floor(height / 45), 3, 5));
  const left = Math.max(...y.ticks.map(([, label]) => textWidth(label, SIZE)), 27) + 7;
  const right = width - 10 - Math.max(...lines.map(({ name }) => textWidth(shortened(name), 11)));
  const margin = isJoined ? 0 : 0.5;
  const [first, last] = [
    Math.min(...lines.map(({ x }) => x[0])) - margin,
    Math.max(...lines.map(({ x }) => x[x.length - 1])) + margin,
  ];
  const x = linear(first, last);
  const px = (value: number) => left + x.position(value) * (right - left);
  const py = (value: number) => TOP + (1 - y.position(value)) * (height - TOP - BOTTOM);
  const at = (across: number, up: number) => `${px(across).toFixed(1)},${py(up).toFixed(1)}`;
  const path = (kind: string, d: unknown) => svg("path", { class: `cmw-${kind}`, d });
  const text = (across: number, up: number, anchor: string, label: string) =>
    svg("text", { x: across, y: up, "text-anchor": anchor }, label);

  function xTicks(): [number, string][] {
    if (!names) {
      const ticks = x.ticks(clamp(Math.floor((right - left) / 45), 2, 8));
      return ticks.filter(
        ([value]) => value <= last && (value % 1 === 0 || xs.some((each) => each % 1)),
      );
    }
    const brief = names.map((name) => name.split(" to ")[0].slice(0, 16));
    const room = Math.max(...brief.map((name) => textWidth(name, SIZE))) * 1.3 + 10;
    const every = Math.ceil((names.length * room) / (right - left));
    return xs.flatMap((value, place) => (place % every ? [] : [[value, brief[place]]]));
  }

  // Names stand at the lines' ends, moved apart where they would overlap.
  const ends = lines
    .map((line) => ({ line, up: py(line.y.findLast(Number.isFinite) ?? 0) + 3.5 }))
    .sort((one, other) => one.up - other.up);
  ends.forEach((end, place) => {
    const lowest = height - BOTTOM - 12 * (ends.length - 1 - place);
    end.up = Math.min(Math.max(end.up, (ends[place - 1]?.up ?? -12) + 12), lowest);
  });

  function drawn({ tone, x: across, y: up, low, high }: TrendLine) {
    const through = (values: number[], places: number[]) =>
      places.map((place) => at(across[place], values[place])).join("L");
    const runs = stretches(up);
    const isDotted = !isJoined || (low && across.length <= MOST_DOTS);
    const dots = runs.flatMap((run) => (isDotted || run.length === 1 ? run : []));
    const spans = low
      ? stretches(low).flatMap((run) => (isJoined ? [run] : run.map((place) => [place])))
      : [];
    const around = (run: number[]) =>
      `M${through(low ?? [], run)}L${through(high ?? [], run.toReversed())}Z`;
    return svg(
      "g",
      {
        style: `color:var(--${tone === "grey" ? "muted" : tone})`,
        opacity: tone === "grey" ? 0.7 : 1,
      },
      path(isJoined ? "stripe" : "stroke", spans.map(around).join("")),
      isJoined && path("stroke", runs.map((run) => `M${through(up, run)}`).join("")),
      path(
        isJoined ? "dots" : "dots cmw-large",
        dots.map((place) => `M${through(up, [place])}h0`).join(""),
      ),
    );
  }

  const upright = (place: number | null) =>
    place === null || place < 0 || place >= xs.length
      ? ""
      : `M${px(xs[place])},${TOP}V${height - BOTTOM}`;
  let box: DOMRect;
  const nearest = (event: PointerEvent) => {
    // The chart may be drawn anew while it is held, and the new one stands in the same place.
    if (picture.isConnected) box = picture.getBoundingClientRect();
    return leastBy(xs, (value) => Math.abs(px(value) - event.clientX + box.left));
  };
  const point = (place: number | null) => {
    pointed.value = place;
  };
  const follow = (place: number) => {
    point(place);
    if (spec.isScrubbed) spec.choose(place);
  };
  const cursor = () => clamp(pointed.value ?? spec.current(), 0, xs.length - 1);
  const picture: SVGElement = svg(
    "svg",
    {
      width,
      height,
      role: "slider",
      tabindex: 0,
      "data-key": `trend-${lines[0].tone}`,
      "aria-label": spec.title,
      "aria-valuemin": xs[0],
      "aria-valuemax": xs[xs.length - 1],
      "aria-valuenow": () => xs[cursor()],
      "aria-valuetext": () => spec.label(cursor()),
      onpointerdown: dragging({
        start: (event) => follow(nearest(event)),
        move: (event) => follow(nearest(event)),
        end: (event, outcome) =>
          outcome !== "cancel" && !spec.isScrubbed && spec.choose(nearest(event)),
      }),
      onpointermove: (event: PointerEvent) => !event.buttons && point(nearest(event)),
      onpointerleave: () => point(null),
      onblur: () => picture.isConnected && point(null),
      onkeydown(event: KeyboardEvent) {
        const step = stepOf(event, xs.length);
        if (step) follow(clamp(cursor() + step, 0, xs.length - 1));
        else if (event.key === " " || (event.key === "Enter" && !isNotebookKey(event)))
          spec.choose(cursor());
        else return;
        event.preventDefault();
      },
    },
    y.ticks.map(([value, label]) => [
      path("rule", `M${left},${py(value)}H${right}`),
      text(left - 5, py(value) + 3.5, "end", label),
    ]),
    xTicks().map(([value, label]) => {
      const half = textWidth(label, SIZE) / 2;
      return text(clamp(px(value), half, width - half), height - 5, "middle", label);
    }),
    guide &&
      Number.isFinite(guide[0] + guide[1]) && [
        path(
          "stripe",
          `M${at(first, guide[0] - guide[1])}H${right}V${py(guide[0] + guide[1])}H${left}Z`,
        ),
        path("trace cmw-guide", `M${at(first, guide[0])}H${right}`),
      ],
    path("upright cmw-quiet", () => upright(pointed.value)),
    path("upright", () => upright(spec.current())),
    lines.toReversed().map(drawn),
    ends.map(
      ({ line, up }) =>
        line.name && svg("text", { class: "cmw-end", x: right + 8, y: up }, shortened(line.name)),
    ),
    svg("path", {
      class: "cmw-dots cmw-large",
      style: `color:var(--${lines[0].tone})`,
      d: () =>
        Number.isFinite(ys[spec.current()])
          ? `M${at(xs[spec.current()], ys[spec.current()])}h0`
          : "",
    }),
  );
  return picture;
}
