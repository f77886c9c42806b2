import { computed, signal } from "@preact/signals-core";
import { range } from "../../numbers";
import { confusions, matching } from "../../state/ranking";
import { remote } from "../../state/remote";
import type { Store } from "../../state/store";
import { answered, button, named, searchField, segments } from "../../ui/controls";
import { div, h, redraw, show, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Answers } from "../../wire";
import type { Context } from "../context";
import { asFinding, findingButton, missed, reveal } from "../finding";

const LISTED = 40;
const ENTRY = "cmw-item cmw-chip";

export const hasFinder = (store: Store) => store.size.value > 32;

/** Beside many classes: a search, the largest confusions, and the families that hold them. */
export function finder(store: Context): HTMLElement {
  const search = signal("");
  const showsFamilies = signal(false);
  const found = computed(() => new Set(matching(store, store.order.value, search.value)));
  const isSearching = computed(() => search.value.trim() !== "");
  const ranked = computed(() =>
    confusions(
      store,
      LISTED,
      isSearching.value ? (...cell) => cell.some((code) => found.value.has(code)) : undefined,
    ),
  );
  const clusters = remote(store.link, () =>
    showsFamilies.value ? { ask: "clusters", settings: store.atThreshold() } : null,
  );

  const classes = () =>
    isSearching.value && [
      div("cmw-heading", format.plural(found.value.size, "class", "classes")),
      [...found.value]
        .slice(0, 8)
        .map((code) => findingButton(store, () => missed(store, code), ENTRY)),
      div("cmw-heading", showsFamilies.value ? "Their families" : "Their confusions"),
    ];
  const family = ({ codes, errors }: Answers["clusters"]["families"][number]) =>
    button(
      [
        span("cmw-members", named(codes.slice(0, 12).map(store.name).join(", "))),
        h("b", {}, format.count(errors)),
      ],
      () => store.set({ focus_labels: codes, selected_cell: null, selected_class: null }),
      {
        class: ENTRY,
        title: `Focus on these classes, with ${format.count(errors)} errors among them`,
      },
    );
  const list = () =>
    showsFamilies.value
      ? answered(
          clusters,
          show(() =>
            clusters.answer.value?.families
              .filter(({ codes }) => codes.some((code) => found.value.has(code)))
              .slice(0, LISTED)
              .map(family),
          ),
        )
      : range(LISTED).map((rank) =>
          findingButton(
            store,
            () => ranked.value[rank] && asFinding(store, ranked.value[rank]),
            ENTRY,
          ),
        );
  return div(
    "cmw-finder",
    searchField(search, {
      onkeydown({ key }: KeyboardEvent) {
        const [first] = found.value;
        if (key === "Enter" && isSearching.value && first !== undefined) reveal(store, first);
      },
    }),
    segments(
      "List",
      [
        [false, "Worst confusions"],
        [true, "Families"],
      ],
      () => showsFamilies.value,
      (value) => {
        showsFamilies.value = value;
      },
    ),
    div("cmw-list", show(classes), redraw(div(""), list)),
  );
}
