// The search of every column. Python does a little of it for each question, so it can be stopped.

import { computed, signal } from "@preact/signals-core";
import { onDispose, put, watch } from "../../scope";
import { remote } from "../../state/remote";
import { isSame } from "../../state/same";
import { button, link, named, scrolling, troubleLine } from "../../ui/controls";
import { type Child, div, h, show, when } from "../../ui/dom";
import * as format from "../../ui/format";
import type { FoundSlices, Num } from "../../wire";
import type { Context } from "../context";
import { whiskers } from "./whiskers";

/** In `selected_slice`, in place of a column. */
const FOUND = -1;
const rate = (value: Num) => format.rate(Number(value));

export const startSearch = (store: Context, metric: string, code: number | null) =>
  store.set({
    slice_by: null,
    slice_search: [metric, store.metric(metric).perClass ? code : null, -Date.now()],
  });

export function searchResults(store: Context): Child {
  const { slice_search } = store.settings;
  const turn = signal(0);
  const search = remote(
    store.link,
    () =>
      slice_search.value && {
        ask: "found_slices",
        settings: store.atThreshold(),
        with: { serial: slice_search.value[2], turn: turn.value },
      },
  );
  watch(() => {
    if (search.isCurrent.value && search.answer.value?.found === null) turn.value = turn.peek() + 1;
  });
  const hasFailed = computed(() => search.isCurrent.value && search.trouble.value !== "");
  // Choosing a slice makes a new scene, which the list outlives.
  let last = search.answer.peek();
  const latest = computed(() => {
    last = search.answer.value ?? (hasFailed.value ? undefined : last);
    return last?.serial === slice_search.value?.[2] ? last : undefined;
  });
  onDispose(() => put(store.pointedAt, ""));
  const again = () => {
    const [metric, code] = slice_search.value ?? [];
    if (metric) startSearch(store, metric, code ?? null);
  };
  const progress = () =>
    div(
      "cmw-line cmw-searching",
      h("progress", { "aria-label": "Searching", value: () => latest.value?.done ?? 0 }),
      button("Stop", () => store.set({ slice_search: null })),
    );
  const list = () => {
    const found = latest.value?.found;
    return found && slice_search.peek() && foundList(store, found, again);
  };
  return [
    troubleLine(() => (latest.value?.found === null ? "" : search.trouble.value)),
    when(
      () => hasFailed.value,
      () => div("", link("Search again", again)),
    ),
    when(() => !latest.value?.found && !hasFailed.value, progress),
    h(
      "div",
      { class: "cmw-answer", "aria-busy": () => !search.isCurrent.value || !latest.value?.found },
      show(list),
    ),
  ];
}

function foundList(store: Context, found: FoundSlices, again: () => void): Child {
  const { selected_slice, slice_search } = store.settings;
  const [metric, code] = slice_search.peek() as [string, number | null, number];
  const { title } = store.metric(metric);
  const inSentence = /^.[a-z]/.test(title) ? title.toLowerCase() : title;
  const { whisker, wholeAt } = whiskers(found);
  const entry = (name: string, place: number) => {
    const isOn = () => isSame(selected_slice.value, [FOUND, place]);
    const [value, low, high] = [found.values, found.low, found.high].map((own) => rate(own[place]));
    const size = Number(found.sizes[place]);
    const rows = found.isOfClass
      ? [`${format.count(size)} `, named(store.name(code as number)), size === 1 ? " row" : " rows"]
      : format.plural(size, "row");
    const sentence = `${title} is ${value} (${low}–${high}) where ${name}, against ${rate(found.whole[0])} over all rows.`;
    const say = () => put(store.pointedAt, sentence);
    const hush = () => put(store.pointedAt, "");
    return button(
      [
        div(
          "cmw-phrase",
          div("cmw-two-lines", named(name)),
          div("cmw-note", rows, ` · ${inSentence} `, h("b", {}, value)),
        ),
        whisker(place),
      ],
      () => store.set({ selected_slice: isOn() ? null : [FOUND, place] }),
      {
        class: "cmw-found",
        title: sentence,
        "data-key": `found-${place}`,
        "aria-pressed": isOn,
        onpointerenter: say,
        onpointerleave: hush,
        onfocus: say,
        onblur: hush,
      },
    );
  };
  return scrolling(
    "Slices found",
    found.names.length > 0 &&
      div(
        "cmw-found-head cmw-note",
        h("span", { style: `--whole:${wholeAt}` }, `all rows ${rate(found.whole[0])}`),
      ),
    found.names.map(entry),
    div("cmw-note cmw-found-note", found.note),
    found.isStale &&
      div(
        "cmw-note cmw-found-note",
        "They were found before a change, and their figures are of now. ",
        link("Search again", again),
      ),
  );
}
