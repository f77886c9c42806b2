// What the Rows tab says of pixels, entities and boxes, beyond their classes.

import { named, scrolling } from "../../ui/controls";
import { type Child, div, h, span } from "../../ui/dom";
import { plural } from "../../ui/format";
import type { Piece, RowPage } from "../../wire";
import type { Context } from "../context";
import { arePixels, counted } from "../words";

/** A row of masks is one image's pixels in one cell. */
export function listed(store: Context, total: number): string {
  if (!arePixels(store)) return counted(store, total);
  return plural(total, store.settings.selected_cell.value ? "image" : "region");
}

/** The kinds of error among all that are listed. */
export function detailsLine(store: Context, { details }: RowPage): Child {
  const kinds = store.hasBackground.value && details?.kinds.join(" · ");
  return kinds && h("div", { class: "cmw-kinds cmw-note" }, kinds);
}

/** What the marks on a sentence or a picture mean. */
export const marksKey = (store: Context, { details, images }: RowPage): Child =>
  store.hasBackground.value &&
  (details?.passages || images) &&
  h(
    "span",
    { class: "cmw-key cmw-note", "data-boxes": Boolean(images) },
    span("cmw-actual", "actual"),
    span("cmw-predicted", "predicted"),
  );

/** A page of entities, each in its sentence with both spans marked. */
export function passages(store: Context, rows: RowPage): Child {
  const { actual, predicted, details, scores } = rows;
  const piece = ([text, isActual, isPredicted]: Piece) =>
    span(
      [isActual && "cmw-actual", isPredicted && "cmw-predicted"].filter(Boolean).join(" "),
      text,
    );
  const item = (pieces: Piece[], row: number) =>
    h(
      "li",
      {},
      div(
        "cmw-note cmw-clip",
        `#${rows.index[row]} · `,
        named(store.name(actual[row])),
        actual[row] !== predicted[row] &&
          h("span", { "data-tone": "worse" }, " → ", named(store.name(predicted[row]))),
        ` · ${[details?.captions[row], scores?.[row]].filter(Boolean).join(" · ")}`,
        rows.data.slice(0, 2).map((values) => [" · ", named(values[row])]),
      ),
      h("div", { dir: "auto" }, pieces.map(piece)),
    );
  return scrolling("Rows", h("ul", { class: "cmw-passages" }, details?.passages?.map(item)));
}
