import { computed } from "@preact/signals-core";
import { listen, onDispose, watch } from "../scope";
import { inflated } from "../state/packing";
import { createStore } from "../state/store";
import { DARK, LIGHT, type Palette } from "../ui/colour";
import { div, h, setAttribute, show, when } from "../ui/dom";
import { FONT } from "../ui/format";
import { isNotebookKey } from "../ui/keys";
import { hostIsDark } from "../ui/theme";
import { createTip } from "../ui/tip";
import type { Host } from "../wire";
import type { Context } from "./context";
import { findings } from "./findings";
import { matrix } from "./grid/matrix";
import { headline } from "./headline";
import { multilabel } from "./multilabel";
import { selection } from "./selection";
import { slider } from "./slider/slider";
import { filters, status } from "./status";
import { tabs } from "./tabs/tabs";
import { toolbar } from "./toolbar";

/** From styles/, deflated by build.js. */
declare const STYLES: string;

export function app(host: Host): HTMLElement {
  const card = div("cmw-card");
  // The styles travel inside the view, so that they reach into a shadow root and leave with it.
  const root = h(
    "div",
    { class: "cmw", role: "group", "aria-label": "Confusion matrix" },
    h("style", {}, new TextDecoder().decode(inflated(STYLES))),
    card,
  );
  const theme = hostIsDark(root);
  const palette = computed((): Palette => {
    const chosen = store.settings.theme.value;
    return (chosen === "auto" ? theme.isDark.value : chosen === "dark") ? DARK : LIGHT;
  });
  const tip = createTip(() => card.querySelectorAll(".cmw-cell"));
  const store: Context = { ...createStore(host), palette, tip };
  watch(() => {
    const { isDark, paper, ink, muted, empty } = palette.value;
    setAttribute(root, "data-theme", isDark ? "dark" : "light");
    root.style.cssText = `--paper:${paper};--ink:${ink};--muted:${muted};--empty:${empty};font-family:${FONT}`;
  });
  const sizes = new ResizeObserver(([{ contentRect }]) => {
    theme.look();
    // An output that is off screen has no width, and keeps its layout.
    if (contentRect.width) store.width.value = Math.floor(contentRect.width);
  });
  sizes.observe(card);
  onDispose(() => sizes.disconnect());
  keepKeys(root, store);

  const isMultilabel = computed(() => Boolean(store.scene.value.multilabel));
  const content = () => [
    div("cmw-top", headline(store), toolbar(store)),
    filters(store),
    matrix(store),
    when(
      () => store.scene.value.slider,
      () => slider(store),
    ),
    findings(store),
    selection(store),
    status(store),
    tabs(store),
  ];
  card.append(
    show(() => (isMultilabel.value ? multilabel(store, app) : content())),
    tip.element,
  );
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
      store.select(null);
    }
    if (!isNotebookKey(event)) event.stopPropagation();
  });
}
