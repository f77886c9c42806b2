import { toWire } from "../../state/packing";
import { remote } from "../../state/remote";
import { answered, button, scrolling, segments } from "../../ui/controls";
import { type Child, div, h, show } from "../../ui/dom";
import { action, heading, type Menu, menuItem } from "../../ui/popover";
import type { Settings } from "../../wire";
import type { Context } from "../context";
import { classesPanel } from "./classes";
import { costsPanel } from "./costs";
import { saveItems } from "./save";

export function moreMenu(store: Context, menu: Menu): Child {
  const { settings } = store;
  const toggle = (label: string, key: "transpose" | "show_intervals") =>
    action(
      menu,
      label,
      () => store.set({ [key]: !settings[key].value }),
      () => settings[key].value,
    );
  const panel = (label: string, content: (store: Context, menu: Menu) => Child) =>
    menuItem(label, () => menu.go(() => content(store, menu)));
  const themes: [Settings["theme"], string][] = [
    ["auto", "Auto"],
    ["light", "Light"],
    ["dark", "Dark"],
  ];
  const pin = () => store.set({ pinned_threshold: toWire(store.frame.value.threshold) });
  return [
    toggle("Swap the axes", "transpose"),
    action(menu, "Show % of all rows", () => store.set({ normalize: "all" })),
    toggle("Show 95% intervals", "show_intervals"),
    store.scene.value.slider &&
      (store.hasPython || settings.compare_to.value === null) &&
      action(menu, "Pin this threshold", pin),
    panel("Metrics beside the grid…", metricsPanel),
    store.size.value > 2 &&
      panel(store.hasPython ? "Focus or merge classes…" : "Focus on classes…", classesPanel),
    store.hasPython && [panel("Costs…", costsPanel), panel("Copy as code…", codePanel)],
    heading("Save"),
    saveItems(store, menu),
    heading("Theme"),
    segments(
      "Theme",
      themes,
      () => settings.theme.value,
      (theme) => store.set({ theme }),
    ),
  ];
}

function metricsPanel(store: Context): Child {
  const shown = store.settings.shown_metrics;
  const toggle = (name: string) =>
    store.set({
      shown_metrics: shown.value.includes(name)
        ? shown.value.filter((each) => each !== name)
        : [...shown.value, name],
    });
  const metrics = store.scene.peek().metrics.filter(({ perClass }) => perClass);
  return div(
    "cmw-columns",
    metrics.map(({ name, title }) =>
      menuItem(
        title,
        () => toggle(name),
        () => shown.value.includes(name),
      ),
    ),
  );
}

function codePanel(store: Context): Child {
  const settings = Object.fromEntries(
    Object.entries(store.settings).map(([key, each]) => [key, each.peek()]),
  );
  const code = remote(store.link, () => ({ ask: "code", settings }));
  const block = (title: string, text?: string | null) => {
    const source = h("pre", {}, text);
    const copy = async ({ currentTarget }: Event) => {
      getSelection()?.selectAllChildren(source);
      // Without a secure page there is no clipboard, and the selection is ready for Ctrl+C.
      if (!navigator.clipboard) return;
      await navigator.clipboard.writeText(text ?? "");
      (currentTarget as HTMLElement).textContent = "Copied";
    };
    return (
      text && [
        div("cmw-line", h("b", { class: "cmw-grow" }, title), button("Copy", copy)),
        scrolling(title, source),
      ]
    );
  };
  return div(
    "cmw-form cmw-code",
    answered(
      code,
      show(() => [
        block("Restore this view", code.answer.value?.view),
        block("Ship this threshold", code.answer.value?.ship),
      ]),
    ),
  );
}
