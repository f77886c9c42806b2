import { signal } from "@preact/signals-core";
import { command } from "../../state/command";
import { matching, worstFirst } from "../../state/ranking";
import { button, named, searchField, textField } from "../../ui/controls";
import { type Child, div, redraw } from "../../ui/dom";
import { heading, type Menu, menuItem } from "../../ui/popover";
import type { Context } from "../context";

const MOST_LISTED = 60;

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
