import { isBand } from "../../state/policy";
import type { Store } from "../../state/store";
import { LIGHT } from "../../ui/colour";
import { h, svg } from "../../ui/dom";
import * as format from "../../ui/format";
import { type Look, layoutOf, painter } from "../grid/cell";
import { paintCanvas } from "../grid/paint";
import { headlineMetrics } from "../headline";
import { thresholded } from "../slider/rule";
import { levelText, ownText, policyName } from "../slider/words";
import { valueText } from "../values";
import { NORMALIZATIONS, OUTCOME_NAMES } from "../words";

const MOST_NAMED = 40;
const CANVAS_SIDE = 800;
const ON_PAPER: Look = { palette: LIGHT, emphasis: null };

const shortName = (store: Store, code: number) => store.name(code).replace(/^(.{27})..+/su, "$1…");

/** XML refuses most control characters. */
const printable = (text: string) => text.replace(/\p{Cc}/gu, " ");

/** Which model, slice and threshold the numbers are of. */
export function subjectOf(store: Store): string {
  const [{ slider, subject }, positive] = [store.scene.value, thresholded(store)];
  const score = positive === null ? "Top score" : `Score of ${shortName(store, positive)}`;
  const { past, latest } = store.steps;
  if (past.value) {
    const whole = subject.split(" · ").filter((part) => part && !part.startsWith("Only "));
    return [...whole, `Step ${past.value.name}`].join(" · ");
  }
  const { policy } = store.frame.value;
  const cut = isBand(policy) ? "reviewed from" : "≥";
  const rule = slider && `${score} ${cut} ${levelText(policy.threshold)}${ownText(policy)}`;
  return [subject, latest.value !== null && `Step ${latest.value}`, rule]
    .filter(Boolean)
    .join(" · ");
}

function captionLines(store: Store): string[] {
  const { positive, models, basis } = store.scene.value;
  const { normalize } = store.sheet.value;
  const before = store.reference.value;
  const rival = models[basis.compare_to ?? -1];
  const about = [
    subjectOf(store),
    before && `Change from ${rival ?? policyName(before.policy)}`,
    normalize && NORMALIZATIONS[normalize],
  ];
  const figures = headlineMetrics(store).map(
    (metric) => `${metric.title} ${valueText(store, metric, metric.perClass ? positive : null)}`,
  );
  return [about.filter(Boolean).join(" · "), figures.join(" · ")].filter(Boolean);
}

/** The whole matrix on white, as it would go into a document. */
export function picture(store: Store): Blob {
  const { down, across, linesAt, titles, cellAt } = layoutOf(store);
  const isNamed = across.length <= MOST_NAMED;
  const paint = painter(store, ON_PAPER);
  const cells = isNamed ? down.map((_, y) => across.map((_, x) => paint(...linesAt(y, x)))) : [];
  const short = (code: number) => shortName(store, code);
  const widest = (texts: string[]) => Math.max(0, ...texts.map((text) => format.textWidth(text)));
  const pitch = isNamed
    ? Math.max(across.length > 4 ? 36 : 130, widest(cells.flat().map(({ text }) => text)) + 14)
    : CANVAS_SIDE / across.length;
  const nameWidth = isNamed ? widest(across.map(short)) : 0;
  const isSlanted = nameWidth > pitch - 4;
  const [left, top] = [nameWidth + 48, 52 + (isSlanted ? nameWidth * 0.72 : 0)];
  const captions = captionLines(store);
  const [width, height] = [
    left +
      Math.max(across.length * pitch + (isSlanted ? nameWidth * 0.6 : 0), widest(captions)) +
      16,
    top + down.length * pitch + 20 * captions.length + 20,
  ];
  const text = (x: number, y: number, content: string, more: object = {}) =>
    svg(
      "text",
      { x, y, dy: "0.35em", "text-anchor": "middle", fill: LIGHT.ink, ...more },
      printable(content),
    );
  const middle = (line: number) => (line + 0.5) * pitch;
  const canvas = h("canvas");
  if (!isNamed) paintCanvas(canvas, store, ON_PAPER, CANVAS_SIDE, { x: 0, y: 0, pitch }, 2);
  const outcomeName = (y: number, x: number, fill: string) => {
    const outcome = store.outcome(cellAt(y, x));
    const style = { fill, "font-size": 11 };
    return outcome && text(left + middle(x), top + middle(y) - 22, OUTCOME_NAMES[outcome], style);
  };
  const image = svg(
    "svg",
    {
      width: Math.ceil(width),
      height: Math.ceil(height),
      "font-family": format.FONT,
      "font-size": 13,
    },
    svg("rect", { width: "100%", height: "100%", fill: LIGHT.paper }),
    text(left + (across.length * pitch) / 2, 16, titles[1], { fill: LIGHT.muted }),
    text(-top - (down.length * pitch) / 2, 16, titles[0], {
      fill: LIGHT.muted,
      transform: "rotate(-90)",
    }),
    captions.map((line, place) =>
      text(left, top + down.length * pitch + 20 * (place + 1), line, {
        fill: LIGHT.muted,
        "text-anchor": "start",
      }),
    ),
    isNamed
      ? [
          across.map((code, x) =>
            text(0, 0, short(code), {
              transform: `translate(${left + middle(x)},${top - 12})rotate(${isSlanted ? -45 : 0})`,
              "text-anchor": isSlanted ? "start" : "middle",
            }),
          ),
          down.map((code, y) =>
            text(left - 8, top + middle(y), short(code), { "text-anchor": "end" }),
          ),
        ]
      : svg("image", {
          x: left,
          y: top,
          width: CANVAS_SIDE,
          height: CANVAS_SIDE,
          href: canvas.toDataURL(),
        }),
    cells.map((row, y) =>
      row.map((cell, x) => [
        svg("rect", {
          x: left + x * pitch + 1,
          y: top + y * pitch + 1,
          width: pitch - 2,
          height: pitch - 2,
          rx: 4,
          fill: cell.background,
        }),
        text(left + middle(x), top + middle(y), cell.isBlank ? "·" : cell.text, {
          fill: cell.colour,
        }),
        outcomeName(y, x, cell.colour),
      ]),
    ),
  );
  return new Blob([new XMLSerializer().serializeToString(image)], { type: "image/svg+xml" });
}

export async function asPng(source: Blob): Promise<Blob> {
  const image = h("img", { src: URL.createObjectURL(source) });
  await image.decode();
  URL.revokeObjectURL(image.src);
  const canvas = new OffscreenCanvas(image.width * 2, image.height * 2);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
