import { put } from "../../scope";
import { segments } from "../../ui/controls";
import { type Child, div } from "../../ui/dom";
import { action, heading, type Menu, menuItem } from "../../ui/popover";
import type { Settings } from "../../wire";
import type { Context } from "../context";
import { classesPanel } from "../features/classes";
import { codePanel } from "../features/code";
import { pinItems } from "../features/compare";
import { costsPanel } from "../features/costs";
import { weightItems } from "../features/intervals";
import { prevalencePanel } from "../features/prevalence";
import { scoreAxis } from "../slider/track";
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
  const isLogit = () => scoreAxis(store).name === "logit";
  const { fillsWindow } = store.room;
  return [
    toggle("Swap the axes", "transpose"),
    toggle("Show 95% intervals", "show_intervals"),
    store.scene.value.slider?.axes.logit &&
      action(
        menu,
        "Logit score axis",
        () => store.set({ score_axis: isLogit() ? "linear" : "logit" }),
        isLogit,
      ),
    action(
      menu,
      "Fill the window",
      () => put(fillsWindow, !fillsWindow.value),
      () => fillsWindow.value,
    ),
    pinItems(store, menu),
    panel("Metrics beside the grid…", metricsPanel),
    store.size.value > 2 &&
      panel(store.hasPython ? "Focus or merge classes…" : "Focus on classes…", classesPanel),
    store.hasPython && [
      panel("Costs…", costsPanel),
      store.scene.value.canReweight && panel("Prevalence…", prevalencePanel),
      panel("Copy as code…", codePanel),
    ],
    weightItems(store, menu),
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
