import { signal } from "@preact/signals-core";
import { command } from "../../state/command";
import { unpack } from "../../state/packing";
import { confusions, matching, mostErrorsFirst, sortedBy, worstFirst } from "../../state/ranking";
import type { Store } from "../../state/store";
import { button, link, named, searchField, textField } from "../../ui/controls";
import { type Child, div, redraw, show } from "../../ui/dom";
import { action, heading, type Menu, menuItem } from "../../ui/popover";
import type { Context } from "../context";

const [MOST_LISTED, MOST_NEIGHBOURS] = [60, 9];

/** Classes to pick from, with a search where they are many. */
export function classList(store: Context, codes: number[], item: (code: number) => Child): Child {
  const search = signal("");
  const list = redraw(div("cmw-list"), () => {
    const found = matching(store, codes, search.value);
    return [
      found.slice(0, MOST_LISTED).map(item),
      found.length > MOST_LISTED && heading("Search for the others"),
    ];
  });
  return [codes.length > 12 && searchField(search), list];
}

/** Chosen classes can be put in focus, or merged into a group. */
export function classesPanel(store: Context, { close }: Menu): Child {
  const chosen = signal(store.settings.focus_labels.peek() ?? []);
  const name = signal("");
  const toggle = (code: number) => {
    chosen.value = chosen.value.includes(code)
      ? chosen.value.filter((each) => each !== code)
      : [...chosen.value, code];
  };
  const focus = (codes: number[]) => {
    store.set({
      focus_labels: codes.length < store.size.value ? codes : null,
      selected_cell: null,
      selected_class: null,
    });
    close();
  };
  const merge = (group: string | null) => {
    command(store, { ask: "merge", with: { codes: chosen.value, name: group } });
    close();
  };
  const worst = (count: number) =>
    button(String(count), () => focus(worstFirst(store, store.metric("f1")).slice(0, count)), {
      "aria-label": `Focus on the worst ${count}`,
    });
  const disabled = () => !chosen.value.length;
  const counts = [5, 10, 20].filter((count) => count < store.size.value);
  return div(
    "cmw-form",
    counts.length > 0 && div("cmw-line", "Focus on the worst by F1", counts.map(worst)),
    classList(store, store.order.value, (code) =>
      menuItem(
        named(store.name(code)),
        () => toggle(code),
        () => chosen.value.includes(code),
      ),
    ),
    div(
      "cmw-line",
      button("Focus", () => focus(chosen.value), { disabled }),
      store.hasPython && [
        button(
          "Merge as",
          () => merge(name.value.trim() || chosen.value.map(store.name).join(" + ")),
          { disabled: () => chosen.value.length < 2 },
        ),
        textField("Name of the group", name, { size: 8, placeholder: "name" }),
        store.scene.value.groups.length > 0 && button("Ungroup", () => merge(null), { disabled }),
      ],
    ),
  );
}

export function orderMenu(store: Context, menu: Menu): Child {
  const item = (label: string, order: () => number[]) =>
    action(menu, label, () => store.set({ labels: order() }));
  const { nameRanks, originalOrder, metrics, multilabel } = store.scene.value;
  const ranks = unpack(nameRanks);
  const cluster = () =>
    store.hasPython
      ? command(store, { ask: "order_clustered" })
      : command(store, { ask: "clusters" }, ({ order }) =>
          store.set({ labels: [...unpack(order)] }),
        );
  return [
    div(
      "cmw-columns",
      item("Original", () => [...(multilabel ? ranks.keys() : unpack(originalOrder))]),
      item("Reversed", () => store.order.value.toReversed()),
      item("Name", () => sortedBy(store.order.value, (code) => ranks[code])),
      item("Support", () => worstFirst(store, store.metric("support"))),
      item("Errors", () => mostErrorsFirst(store)),
      store.size.value > 2 && !multilabel && action(menu, "Clustered", cluster),
    ),
    heading("Worst first, by"),
    div(
      "cmw-columns",
      metrics
        .filter(({ perClass, better }) => perClass && better)
        .map((metric) => item(metric.title, () => worstFirst(store, metric))),
    ),
  ];
}

/** Among many classes, narrows the grid to the selected one and those that it is confused with. */
export function neighboursLink(store: Context): Child {
  return show(() => {
    const code = store.settings.selected_class.value;
    if (code === null || store.lines.value.actual.length <= MOST_NEIGHBOURS + 3) return null;
    return link("Focus on its neighbours", () => {
      const near = confusions(store, 2 * MOST_NEIGHBOURS, (...cell) => cell.includes(code));
      const codes = new Set([code, ...near.flatMap(({ cell }) => cell)]);
      store.set({ focus_labels: [...codes].slice(0, MOST_NEIGHBOURS + 1) });
    });
  });
}

/** The closed group that a class stands for, and the open groups that it is in, outermost first. */
export function groupsOf(store: Store, code: number) {
  const { groups, basis } = store.scene.value;
  const isOpen = (place: number) => basis.expanded_groups?.includes(place);
  const own = [...groups.keys()].filter((place) => groups[place].codes.includes(code));
  return { closed: own.find((place) => !isOpen(place)) ?? -1, open: own.filter(isOpen) };
}

export function toggleGroup(store: Store, group: number) {
  const open = !store.scene.value.basis.expanded_groups?.includes(group);
  if (group >= 0 && store.hasPython) command(store, { ask: "open_group", with: { group, open } });
}
