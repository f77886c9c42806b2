import { clamp, leastBy } from "../numbers";
import { type Child, div, h, span, svg } from "./dom";
import { dragging } from "./drag";
import type { Scale } from "./scale";

export interface Line {
  name?: string;
  /** Which of the line styles. They differ in their dashes as well as their colour. */
  style: string;
  x: ArrayLike<number>;
  y: ArrayLike<number>;
}

export interface Chart {
  title: string;
  note?: Child;
  x: [string, Scale];
  y: [string, Scale];
  lines: Line[];
  /** The current threshold: a point, or only an x. */
  mark: () => number[];
  /** Follows a drag. `place` is the nearest along the first line, or null if it was cancelled. */
  pick: { start?(): void; move?(place: number): void; end(place: number | null): void };
}

const [WIDTH, HEIGHT, LEFT, TOP, RIGHT, BOTTOM] = [290, 220, 50, 8, 12, 36];

export function chart({ title, note, x: [xTitle, x], y: [yTitle, y], lines, mark, pick }: Chart) {
  const px = (value: number) => LEFT + x.position(value) * (WIDTH - LEFT - RIGHT);
  const py = (value: number) => HEIGHT - BOTTOM - y.position(value) * (HEIGHT - TOP - BOTTOM);
  const path = (line: Line) => {
    const points = Array.from(line.x, (value, place) => [px(value), py(line.y[place])]);
    const defined = points.filter(([across, up]) => !Number.isNaN(across + up));
    return defined
      .map((point, place) => `${place ? "L" : "M"}${point.map((each) => each.toFixed(1))}`)
      .join("");
  };
  let box: DOMRect;
  const nearest = (event: PointerEvent) => {
    // The chart may be drawn anew while it is held, and the new one stands in the same place.
    if (picture.isConnected) box = picture.getBoundingClientRect();
    const [across, up] = [event.clientX - box.left, event.clientY - box.top].map(
      (offset) => (offset * WIDTH) / box.width,
    );
    const [{ x: xs, y: ys }] = lines;
    const weight = mark().length === 1 ? 0 : 1;
    return leastBy(xs, (value, place) =>
      Math.hypot(px(value) - across, weight && py(ys[place]) - up),
    );
  };
  const onpointerdown = dragging({
    start(event) {
      const place = nearest(event);
      pick.start?.();
      pick.move?.(place);
    },
    move: (event) => pick.move?.(nearest(event)),
    end: (event, outcome) => pick.end(outcome === "cancel" ? null : nearest(event)),
  });
  const marker = () => {
    const [across, up] = mark();
    if (Number.isNaN(across + (up ?? 0))) return "";
    if (up === undefined) return `M${px(across)},${TOP}V${HEIGHT - BOTTOM}`;
    return `M${px(across) - 5},${py(up)}a5,5 0 1 0 10,0a5,5 0 1 0 -10,0`;
  };
  const text = (attributes: object, content: string) =>
    svg("text", { "text-anchor": "middle", ...attributes }, content);
  const picture = svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": `${title}: ${yTitle} against ${xTitle}`,
      class: "cmw-pickable",
      onpointerdown,
    },
    y
      .ticks(4)
      .map(([value, label]) => [
        svg("path", { class: "cmw-rule", d: `M${LEFT},${py(value)}H${WIDTH - RIGHT}` }),
        text({ x: LEFT - 6, y: py(value) + 4, "text-anchor": "end" }, label),
      ]),
    x
      .ticks(4)
      .map(([value, label]) =>
        text({ x: clamp(px(value), 0, WIDTH - label.length * 3), y: HEIGHT - BOTTOM + 15 }, label),
      ),
    text({ x: (WIDTH + LEFT - RIGHT) / 2, y: HEIGHT - 4 }, xTitle),
    text({ transform: `translate(10,${(HEIGHT - BOTTOM) / 2})rotate(-90)` }, yTitle),
    lines
      .toReversed()
      .map((line) => svg("path", { class: `cmw-trace cmw-${line.style}`, d: path(line) })),
    svg("path", { class: "cmw-mark", d: marker }),
  );
  const key = ({ name, style }: Line) =>
    name &&
    span(
      "cmw-key",
      svg(
        "svg",
        { width: 18, height: 8 },
        svg("path", { class: `cmw-trace cmw-${style}`, d: "M0,4H18" }),
      ),
      name,
    );
  return h(
    "figure",
    { class: "cmw-chart" },
    h("figcaption", {}, h("b", {}, title), span("cmw-note", note)),
    picture,
    div("cmw-line cmw-note", lines.map(key)),
  );
}
