import { clamp, leastBy } from "../numbers";
import { type Child, div, h, span, svg } from "./dom";
import { dragging } from "./drag";
import { textWidth } from "./format";
import { isNotebookKey } from "./keys";
import type { Scale } from "./scale";
import { stepOf } from "./steps";

export interface Line {
  name?: string;
  /** Which of the line styles. They differ in their dashes as well as their colour. */
  style: string;
  x: ArrayLike<number>;
  y: ArrayLike<number>;
  hasDots?: boolean;
}

/** How a chart is pointed at and dragged on. A place is a point of its first line. */
export interface Handle {
  /** The place of the mark. */
  current(): number;
  /** The place under the pointer or the keyboard's cursor, which several charts may share. */
  pointed: { value: number | null };
  start?(): void;
  move?(place: number): void;
  /** `place` is null if the drag was cancelled. */
  end(place: number | null): void;
}

export interface Chart {
  title: string;
  note?: Child;
  x: [string, Scale];
  y: [string, Scale];
  lines: Line[];
  /** The current threshold: a point, or only an x. */
  mark: () => number[];
  /** What to write beside a place while it is pointed at. */
  label(place: number): string;
  handle: Handle;
}

const [TOP, RIGHT, BOTTOM, TICK_SIZE] = [8, 8, 32, 10];

function plotOf({ x: [, x], y: [yTitle, y] }: Chart, width: number, height: number) {
  const yTicks = y.ticks(clamp(Math.floor((height - TOP - BOTTOM) / 28), 2, 6));
  const widest = Math.max(...yTicks.map(([, label]) => textWidth(label, TICK_SIZE)), 8);
  const left = Math.ceil(widest) + (yTitle ? 21 : 7);
  return {
    left,
    yTicks,
    xTicks: x.ticks(clamp(Math.floor((width - left) / 48), 2, 8)),
    px: (value: number) => left + x.position(value) * (width - left - RIGHT),
    py: (value: number) => height - BOTTOM - y.position(value) * (height - TOP - BOTTOM),
  };
}

const circle = (x: number, y: number, radius: number) =>
  `M${x - radius},${y}a${radius},${radius} 0 1 0 ${2 * radius},0a${radius},${radius} 0 1 0 ${-2 * radius},0`;

const text = (attributes: object, content: Child) =>
  svg("text", { "text-anchor": "middle", ...attributes }, content);

/** The picture alone, at a size in pixels. */
export function chart(spec: Chart, width: number, height: number): SVGElement {
  const { title, x, y, lines, mark, handle } = spec;
  const { left, xTicks, yTicks, px, py } = plotOf(spec, width, height);
  const [{ x: xs, y: ys }] = lines;
  const isUpright = () => mark().length === 1;
  const drawn = (line: Line) => {
    const points = Array.from(line.x, (value, place) => [px(value), py(line.y[place])]).filter(
      ([across, up]) => !Number.isNaN(across + up),
    );
    const path = points.map(
      (point, place) => `${place ? "L" : "M"}${point.map((each) => each.toFixed(1))}`,
    );
    const dots = line.hasDots ? points.map(([across, up]) => circle(across, up, 1.5)) : [];
    return svg("path", { class: `cmw-trace cmw-${line.style}`, d: [...path, ...dots].join("") });
  };
  const marker = ([across, up]: number[]) => {
    if (Number.isNaN(across + (up ?? 0))) return "";
    return up === undefined
      ? `M${px(across)},${TOP}V${height - BOTTOM}`
      : circle(px(across), py(up), 4.5);
  };
  const ghost = () => {
    const place = handle.pointed.value;
    return place === null ? [Number.NaN] : isUpright() ? [xs[place]] : [xs[place], ys[place]];
  };

  const besideGhost = () => {
    const [across, up] = ghost();
    const [atX, atY] = [px(across), up === undefined ? TOP : py(up)];
    if (Number.isNaN(atX + atY)) return "display:none";
    const isRight = atX > (left + width) / 2;
    const [dx, dy] = [isRight ? -8 : 8, atY > height / 2 ? -8 : 16];
    return `translate:${atX + dx}px ${atY + dy}px;text-anchor:${isRight ? "end" : "start"}`;
  };

  let box: DOMRect;
  const nearest = (event: PointerEvent) => {
    // The chart may be drawn anew while it is held, and the new one stands in the same place.
    if (picture.isConnected) box = picture.getBoundingClientRect();
    const [across, up] = [event.clientX - box.left, event.clientY - box.top];
    const weight = isUpright() ? 0 : 1;
    return leastBy(xs, (value, place) =>
      Math.hypot(px(value) - across, weight && py(ys[place]) - up),
    );
  };
  const point = (place: number | null) => {
    handle.pointed.value = place;
  };
  const cursor = () => Math.min(handle.pointed.value ?? handle.current(), xs.length - 1);
  const picture: SVGElement = svg(
    "svg",
    {
      width,
      height,
      role: "application",
      tabindex: 0,
      "data-key": `chart-${title}`,
      "aria-label": `${title}, against ${x[0].toLowerCase()}`,
      "aria-description": "Arrow keys read along the curve, and Enter moves the threshold there.",
      onpointerdown: dragging({
        start(event) {
          const place = nearest(event);
          point(null);
          handle.start?.();
          handle.move?.(place);
        },
        move: (event) => handle.move?.(nearest(event)),
        end: (event, outcome) => handle.end(outcome === "cancel" ? null : nearest(event)),
      }),
      onpointermove: (event: PointerEvent) => !event.buttons && point(nearest(event)),
      onpointerleave: () => point(null),
      onblur: () => point(null),
      onkeydown(event: KeyboardEvent) {
        const [step, place] = [stepOf(event, xs.length), cursor()];
        // The right arrow goes right, though thresholds fall along a ROC curve.
        const isBackwards = /Left|Right/.test(event.key) && xs[0] > xs[xs.length - 1];
        if (step) point(clamp(place + (isBackwards ? -step : step), 0, xs.length - 1));
        else if (event.key === " " || (event.key === "Enter" && !isNotebookKey(event))) {
          handle.start?.();
          handle.move?.(place);
          handle.end(place);
        } else return;
        event.preventDefault();
      },
    },
    yTicks.map(([value, label]) => [
      svg("path", { class: "cmw-rule", d: `M${left},${py(value)}H${width - RIGHT}` }),
      text({ x: left - 5, y: py(value) + 3.5, "text-anchor": "end" }, label),
    ]),
    xTicks.map(([value, label]) =>
      text({ x: Math.min(px(value), width - label.length * 3), y: height - BOTTOM + 14 }, label),
    ),
    text({ x: (width + left - RIGHT) / 2, y: height - 4 }, x[0]),
    text({ transform: `translate(9,${(height + TOP - BOTTOM) / 2})rotate(-90)` }, y[0]),
    lines.toReversed().map(drawn),
    svg("path", { class: "cmw-ghost", d: () => marker(ghost()) }),
    svg("path", { class: "cmw-mark", d: () => marker(mark()) }),
    svg("text", { class: "cmw-label", style: besideGhost }, () =>
      handle.pointed.value === null ? "" : spec.label(handle.pointed.value),
    ),
  );
  return picture;
}

/** The names of the lines that have one. */
export const legend = (lines: Line[]) =>
  div(
    "cmw-legend cmw-note",
    lines.map(
      ({ name, style }) =>
        name &&
        span(
          "cmw-key",
          svg(
            "svg",
            { width: 14, height: 8, "aria-hidden": true },
            svg("path", { class: `cmw-trace cmw-${style}`, d: "M0,4H14" }),
          ),
          h("bdi", { class: "cmw-clip" }, name),
        ),
    ),
  );
