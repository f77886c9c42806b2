import type { Store } from "../../state/store";
import { LIGHT } from "../../ui/colour";
import { type Child, div, h, svg } from "../../ui/dom";
import * as format from "../../ui/format";
import { action, type Menu } from "../../ui/popover";
import { frameOf, painter } from "../grid/cell";
import { paintCanvas } from "../grid/paint";
import { NORMALIZATIONS } from "../toolbar";

const MOST_NAMED = 40;
const MOST_DENSE = 2000;

export function saveItems(store: Store, menu: Menu): Child {
  const item = (label: string, file: string, make: () => Blob | Promise<Blob>) =>
    action(menu, label, async () => {
      const href = URL.createObjectURL(await make());
      h("a", { href, download: file }).click();
      setTimeout(() => URL.revokeObjectURL(href), 10_000);
    });
  return div(
    "cmw-columns",
    item("PNG", "confusion-matrix.png", () => asPng(picture(store))),
    item("SVG", "confusion-matrix.svg", () => picture(store)),
    item("Matrix CSV", "confusion-matrix.csv", () => csv(matrixRows(store))),
    item("Metrics CSV", "metrics.csv", () => csv(metricRows(store))),
  );
}

function csv(rows: (string | number)[][]): Blob {
  const field = (value: string | number) => {
    if (typeof value === "number") return Number.isNaN(value) ? "" : String(value);
    // A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
    const isFormula = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(value) && !/^-\d+(\.\d+)?$/.test(value);
    return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
  };
  // The mark at the start tells Excel that this is UTF-8.
  return new Blob(["\ufeff", ...rows.map((row) => `${row.map(field)}\r\n`)], { type: "text/csv" });
}

function matrixRows(store: Store) {
  const { down, across, cellAt, titles } = frameOf(store);
  const sheet = store.sheet.value;
  if (down.length > MOST_DENSE) {
    const { rows, columns, lines } = sheet.now.cells;
    const cells = rows.map((row, place) => [
      store.name(lines.actual[row]),
      store.name(lines.predicted[columns[place]]),
      sheet.now.counts[place],
    ]);
    return [["actual", "predicted", "count"], ...cells.filter((cell) => cell[2])];
  }
  return [
    [titles.join(" \\ "), ...across.map(store.name)],
    ...down.map((code, y) => [
      store.name(code),
      ...across.map((_, x) => sheet.count(cellAt(y, x))),
    ]),
  ];
}

function metricRows(store: Store) {
  const metrics = store.scene.value.metrics.filter(({ sentence }) => sentence);
  const row = (name: string, code: number | null) => [
    name,
    ...metrics.map((metric) => {
      const value =
        metric.perClass === (code !== null)
          ? store.frame.value.value(metric.name, code ?? 0)
          : Number.NaN;
      return metric.isAmount ? value : Number(value.toFixed(3));
    }),
  ];
  return [
    ["class", ...metrics.map(({ name }) => name)],
    ...store.order.value.map((code) => row(store.name(code), code)),
    row("(overall)", null),
  ];
}

/** The whole matrix on white, as it would go into a document. */
function picture(store: Store): Blob {
  const { down, across, turn, titles } = frameOf(store);
  const isNamed = across.length <= MOST_NAMED;
  const paint = painter(store, LIGHT, null);
  const cells = isNamed ? down.map((_, y) => across.map((_, x) => paint(...turn(y, x)))) : [];
  const short = (code: number) =>
    store
      .name(code)
      .replace(/\p{Cc}/gu, " ")
      .replace(/^(.{27})..+/u, "$1…");
  const widest = (texts: string[]) => Math.max(0, ...texts.map((text) => format.textWidth(text)));
  const pitch = isNamed
    ? Math.max(across.length > 4 ? 36 : 90, widest(cells.flat().map(({ text }) => text)) + 14)
    : 800 / across.length;
  const nameWidth = isNamed ? widest(across.map(short)) : 0;
  const isSlanted = nameWidth > pitch - 4;
  const [left, top] = [nameWidth + 48, 52 + (isSlanted ? nameWidth * 0.72 : 0)];
  const [width, height] = [
    left + across.length * pitch + (isSlanted ? nameWidth * 0.6 : 0) + 16,
    top + down.length * pitch + 40,
  ];
  const text = (x: number, y: number, content: string, more: object = {}) =>
    svg("text", { x, y, dy: "0.35em", "text-anchor": "middle", fill: LIGHT.ink, ...more }, content);
  const middle = (line: number) => (line + 0.5) * pitch;
  const canvas = h("canvas");
  if (!isNamed) paintCanvas(canvas, store, 800, { x: 0, y: 0, pitch }, LIGHT, 2);
  const { normalize } = store.sheet.value;
  const caption = [
    store.reference.value && "Change",
    normalize ? NORMALIZATIONS[normalize] : "Count",
    store.scene.value.slider && `threshold ${format.threshold(store.frame.value.threshold)}`,
    store.scene.value.slice,
  ];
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
    text(left, height - 18, caption.filter(Boolean).join(" · "), {
      fill: LIGHT.muted,
      "text-anchor": "start",
    }),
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
      : svg("image", { x: left, y: top, width: 800, height: 800, href: canvas.toDataURL() }),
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
      ]),
    ),
  );
  return new Blob([new XMLSerializer().serializeToString(image)], { type: "image/svg+xml" });
}

async function asPng(source: Blob): Promise<Blob> {
  const image = h("img", { src: URL.createObjectURL(source) });
  await image.decode();
  URL.revokeObjectURL(image.src);
  const canvas = new OffscreenCanvas(image.width * 2, image.height * 2);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
