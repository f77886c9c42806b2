import { computed, signal } from "@preact/signals-core";
import { listen, watch } from "../scope";
import type { Link } from "../state/link";
import { createStore } from "../state/store";
import { DARK, LIGHT, type Palette } from "../ui/colour";
import { div, h, setAttribute } from "../ui/dom";
import { FONT } from "../ui/format";
import { isNotebookKey } from "../ui/keys";
import { onResize } from "../ui/size";
import { hostIsDark } from "../ui/theme";
import { createTip } from "../ui/tip";
import { body } from "./body";
import { card } from "./card";
import type { Context } from "./context";
import { footer } from "./footer";
import { headline } from "./headline";
import { notices } from "./notices";
import { createRoom } from "./room";
import { previousThreshold } from "./slider/previous";
import { toolbar } from "./toolbar";

/** From styles/, by build.js. */
declare const STYLES: string;

export function app(link: Link): HTMLElement {
  // The styles travel inside the view, so that they reach into a shadow root and leave with it.
  const root = h(
    "div",
    { class: "cmw", role: "group", "aria-label": "Confusion matrix" },
    h("style", {}, STYLES),
  );
  const theme = hostIsDark(root);
  const palette = computed((): Palette => {
    const chosen = store.settings.theme.value;
    return (chosen === "auto" ? theme.isDark.value : chosen === "dark") ? DARK : LIGHT;
  });
  const tip = createTip(() => root.querySelectorAll(".cmw-cell"));
  const shared = createStore(link);
  const store: Context = {
    ...shared,
    palette,
    tip,
    room: createRoom(shared),
    pointedAt: signal(""),
    previousThreshold: previousThreshold(shared),
  };
  watch(() => {
    const { isDark, paper, ink, muted, empty } = palette.value;
    setAttribute(root, "data-theme", isDark ? "dark" : "light");
    root.style.cssText = `--paper:${paper};--ink:${ink};--muted:${muted};--empty:${empty};font-family:${FONT}`;
  });
  onResize(root, theme.look);
  keepKeys(root, store);

  const content = card(
    store,
    div("cmw-top", headline(store), toolbar(store)),
    notices(store),
    body(store),
    footer(store),
  );
  root.append(content, tip.element);
  return root;
}

/** Keys pressed in the widget are its own, except those that run or save a notebook. */
function keepKeys(root: HTMLElement, store: Context) {
  // JupyterLab looks for this on the focused element itself, before the event reaches it.
  listen<KeyboardEvent>(
    window,
    "keydown",
    (event) => {
      const target = event.composedPath()[0] as Element;
      if (target instanceof Element && root.contains(target)) {
        setAttribute(target, "data-lm-suppress-shortcuts", !isNotebookKey(event));
      }
    },
    { capture: true },
  );
  listen<KeyboardEvent>(root, "keydown", (event) => {
    if (event.key === "Escape") {
      store.tip.hide();
      store.emphasis.value = null;
      if (!(event.target instanceof HTMLInputElement)) store.select(null);
    }
    if (!isNotebookKey(event)) event.stopPropagation();
  });
}
