import { named, scrolling } from "../../ui/controls";
import { type Child, div, h, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { RowPage } from "../../wire";
import type { Context } from "../context";
import type { Corrector } from "./corrections";

const CAPTION_LINES = 3;

/** With those last that only repeat the truth and the scores, which are shown already. */
export function dataColumns(store: Context, rows: RowPage) {
  const isRepeat = (place: number) => Number(store.scene.value.repeatedColumns.includes(place));
  return [...rows.data.entries()].sort(([one], [other]) => isRepeat(one) - isRepeat(other));
}

/** A row's data under its picture: the first columns, and the others on a click. */
function dataLines(store: Context, rows: RowPage, row: number): Child {
  const lines = dataColumns(store, rows).map(([place, values]) =>
    div(
      "cmw-datum",
      span("cmw-note", named(store.scene.value.columns[place])),
      ": ",
      named(values[row]),
    ),
  );
  if (!lines.length) return null;
  // So many columns are the picture's own pixels, or features that no one reads at a glance.
  const count = lines.length > 4 * CAPTION_LINES ? 0 : CAPTION_LINES;
  const summary = h(
    "summary",
    {},
    lines.slice(0, count),
    lines.length > count && span("cmw-link", "more…"),
  );
  return h("details", {}, summary, lines.slice(count));
}

/** A page of rows as their pictures. */
export function gallery(store: Context, rows: RowPage, corrector: Corrector | null): Child {
  const card = ({ url, error }: { url?: string; error?: string }, row: number) =>
    h(
      "figure",
      corrector?.attributes(row),
      url
        ? h("img", { src: url, alt: `${rows.details ? "Image" : "Row"} ${rows.index[row]}` })
        : div("cmw-broken cmw-note", `No image: ${error}`),
      h(
        "figcaption",
        {},
        corrector
          ? div(
              "cmw-verdicts",
              corrector.given(row),
              corrector.suggested(row),
              corrector.other(row),
            )
          : div(
              "cmw-clip",
              named(store.name(rows.actual[row])),
              rows.actual[row] === rows.predicted[row]
                ? " ✓"
                : h(
                    "span",
                    { "data-tone": "worse" },
                    " → ",
                    named(store.name(rows.predicted[row])),
                  ),
            ),
        rows.details && div("cmw-note", rows.details.captions[row]),
        rows.before && div("cmw-note cmw-clip", "before: ", named(store.name(rows.before[row]))),
        div(
          "cmw-note cmw-clip",
          `#${rows.index[row]}`,
          rows.suspects
            ? ` · ${format.briefPercent(Number(rows.suspects.chances[row]))}`
            : rows.scores?.[row] && ` · ${rows.scores[row]}`,
        ),
        dataLines(store, rows, row),
      ),
    );
  return scrolling(
    "Rows",
    h("div", { class: "cmw-gallery", "data-large": Boolean(rows.details) }, rows.images?.map(card)),
  );
}
