import type { Store } from "../../state/store";
import { type Child, div, h } from "../../ui/dom";
import { action, type Menu } from "../../ui/popover";
import { layoutOf } from "../grid/cell";
import { asPng, picture, subjectOf } from "./picture";

const MOST_DENSE = 2000;

export function download(content: Blob, name: string) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export function saveItems(store: Store, menu: Menu): Child {
  const item = (label: string, file: string, make: () => Blob | Promise<Blob>) =>
    action(menu, label, async () => {
      const words = store.scene.value.subject?.match(/[\p{L}\p{N}]+/gu) ?? [];
      const suffix = ["", ...words].join("-").slice(0, 60);
      download(await make(), file.replace(".", `${suffix}.`));
    });
  return div(
    "cmw-columns",
    item("PNG", "confusion-matrix.png", () => asPng(picture(store))),
    item("SVG", "confusion-matrix.svg", () => picture(store)),
    item("Matrix CSV", "confusion-matrix.csv", () => csv(matrixRows(store))),
    item("Metrics CSV", "metrics.csv", () => csv(withSubject(store, metricRows(store)))),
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

function withSubject(store: Store, rows: (string | number)[][]) {
  const subject = subjectOf(store);
  return subject ? rows.map((row, place) => [...row, place ? subject : "about"]) : rows;
}

function matrixRows(store: Store) {
  const { down, across, cellAt, titles } = layoutOf(store);
  const sheet = store.sheet.value;
  if (down.length > MOST_DENSE) {
    const { rows, columns, lines } = sheet.now.cells;
    const cells = rows.map((row, place) => [
      store.name(lines.actual[row]),
      store.name(lines.predicted[columns[place]]),
      sheet.now.counts[place],
    ]);
    const filled = cells.filter((cell) => cell[2]);
    return withSubject(store, [["actual", "predicted", "count"], ...filled]);
  }
  // As Python spells it, so that it is never read back as a class.
  const name = (code: number) =>
    store.hasBackground.value && code === store.size.value ? "BACKGROUND" : store.name(code);
  const corner = [titles.join(" \\ "), subjectOf(store)].filter(Boolean).join(" · ");
  return [
    [corner, ...across.map(name)],
    ...down.map((code, y) => [name(code), ...across.map((_, x) => sheet.count(cellAt(y, x)))]),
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
