import { computed, type ReadonlySignal, type Signal, signal } from "@preact/signals-core";
import { put, watch } from "../../scope";
import { confusions, matching } from "../../state/ranking";
import { remote } from "../../state/remote";
import { answered, button, named, searchField, segments } from "../../ui/controls";
import { type Child, div, h, show, span, when } from "../../ui/dom";
import * as format from "../../ui/format";
import { longList } from "../../ui/long-list";
import type { Context } from "../context";
import { FEW_CLASSES, fitMetrics } from "../grid/measure";
import { classTable, NAME_WIDTH } from "./class-table";
import { reveal, shortcutButton, toConfusion } from "./shortcut";

const MOST_CONFUSIONS = 100;
const LISTS = ["Classes", "Confusions", "Families"];

type Found = ReadonlySignal<Set<number>>;

function confusionList(store: Context, found: Found): Child {
  const ranked = computed(() => {
    const codes = found.value;
    const isAll = codes.size === store.size.value;
    const accept = (actual: number, predicted: number) => codes.has(actual) || codes.has(predicted);
    return confusions(store, MOST_CONFUSIONS, isAll ? undefined : accept);
  });
  return longList("Worst confusions", {
    count: () => ranked.value.length,
    pitch: () => 24,
    item: (rank) =>
      shortcutButton(store, `worst-${rank}`, () => toConfusion(store, ranked.value, rank), true),
    rewind: () => found.value,
  });
}

function familyList(store: Context, found: Found): Child {
  const clusters = remote(store.link, () => ({ ask: "clusters", settings: store.atThreshold() }));
  const families = computed(
    () =>
      clusters.answer.value?.families.filter(({ codes }) =>
        codes.some((code) => found.value.has(code)),
      ) ?? [],
  );
  const item = (place: number) => {
    const { codes, errors } = families.value[place];
    return button(
      [
        span("cmw-two-lines", named(codes.slice(0, 12).map(store.name).join(", "))),
        h("b", {}, format.count(errors)),
      ],
      () => store.set({ focus_labels: codes, selected_cell: null, selected_class: null }),
      {
        class: "cmw-shortcut cmw-family",
        "data-key": `family-${place}`,
        title: `Focus on these classes, with ${format.count(errors)} errors among them`,
      },
    );
  };
  const count = () => families.value.length;
  return answered(
    clusters,
    longList("Families", { count, pitch: () => 40, item, rewind: () => found.value }),
  );
}

/** The classes as a list. Many also get a search, their worst confusions and their families. */
export function browse(store: Context, listsConfusions: Signal<boolean>): Child {
  const [search, list] = [signal(""), signal(LISTS[0])];
  watch(() => put(listsConfusions, list.value === "Confusions"));
  const isMany = computed(() => store.size.value > FEW_CLASSES);
  const found = computed(() => new Set(matching(store, store.order.value, search.value)));
  watch(() => {
    if (!isMany.value) [search.value, list.value] = ["", LISTS[0]];
  });
  const controls = () =>
    div(
      "cmw-controls",
      searchField(search, {
        placeholder: "Search",
        onkeydown({ key }: KeyboardEvent) {
          const [first] = found.value;
          if (key === "Enter" && search.value.trim() && first !== undefined) reveal(store, first);
        },
      }),
      segments(
        "List",
        LISTS.map((name) => [name, name]),
        () => list.value,
        (name) => put(list, name),
      ),
    );
  const metrics = () => fitMetrics(store, store.room.pane.value - NAME_WIDTH);
  return [
    when(() => isMany.value, controls),
    when(
      () => !found.value.size,
      () => div("cmw-note", "No class has that in its name."),
    ),
    show(() => {
      if (list.value === "Classes") return classTable(store, metrics, search);
      return (list.value === "Families" ? familyList : confusionList)(store, found);
    }),
  ];
}
