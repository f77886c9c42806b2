import { computed, type Signal, signal, untracked } from "@preact/signals-core";
import { clamp } from "../../numbers";
import { watch } from "../../scope";
import { button } from "../../ui/controls";
import { div, h } from "../../ui/dom";
import type { Context } from "../context";
import { canvasNames } from "./canvas-names";
import { pointerControls } from "./canvas-pointer";
import { cellLabel, layoutOf, painter, screenLook } from "./cell";
import { type Cursor, gridKeys, KEY_HELP } from "./keys";
import { fitMetrics } from "./measure";
import { overview } from "./overview";
import { paintCanvas } from "./paint";
import { createViewport } from "./viewport";

const [LEAST_NAMES, MOST_NAMES] = [96, 124];

/** The grid on a canvas, with zoom and pan, for more classes than a table can hold. */
export function canvasGrid(store: Context, cursor: Signal<Cursor>): HTMLElement {
  const layout = computed(() => layoutOf(store));
  const { left, gridHeight } = store.room;
  const top = computed(() => {
    const letters = store.scene.value.names.reduce((most, name) => Math.max(most, name.length), 0);
    return letters > 8 && gridHeight.value > 440 ? 88 : 64;
  });
  const side = computed(() =>
    Math.max(120, Math.min(left.value - LEAST_NAMES, gridHeight.value - top.value - 4)),
  );
  const names = computed(() => clamp(left.value - side.value, LEAST_NAMES, MOST_NAMES));
  const metrics = computed(() => fitMetrics(store, left.value - names.value - side.value - 8));
  const viewport = createViewport(
    () => side.value,
    () => store.lines.value.predicted.length,
  );
  const { view } = viewport;
  const hovered = signal<Cursor | null>(null);
  const canvas = h("canvas", { "aria-hidden": true });
  watch(() => paintCanvas(canvas, store, screenLook(store), side.value, view.value));

  const selected = computed((): Cursor | null => {
    const code = store.settings.selected_class.value;
    const cell = store.settings.selected_cell.value ?? (code === null ? null : [code, code]);
    return cell && layout.value.turn(store.lines.value.of[cell[0]], store.lines.value.of[cell[1]]);
  });
  let isOwnClick = false;
  watch(() => {
    const target = selected.value;
    if (target && !isOwnClick) untracked(() => viewport.reveal(...target));
  });

  const box = (at: () => Cursor | null) => () => {
    const [{ x, y, pitch }, target] = [view.value, at()];
    const size = Math.max(pitch, 9);
    const offset = (line: number, first: number) => (line + 0.5 - first) * pitch - size / 2;
    return target
      ? `top:${offset(target[0], y)}px;left:${offset(target[1], x)}px;width:${size}px;height:${size}px`
      : "display:none";
  };
  const inside = computed(
    (): Cursor => [
      clamp(cursor.value[0], 0, layout.value.down.length - 1),
      clamp(cursor.value[1], 0, layout.value.across.length - 1),
    ],
  );
  const cursorLabel = () => {
    const [y, x] = inside.value;
    return cellLabel(
      store,
      layout.value.cellAt(y, x),
      painter(store, screenLook(store))(...layout.value.turn(y, x)).text,
    );
  };
  const keyboardCell = h("div", {
    role: "gridcell",
    tabindex: 0,
    class: "cmw-box cmw-cursor",
    style: box(() => inside.value),
    "data-key": "cursor",
    "aria-label": cursorLabel,
    "aria-colindex": () => inside.value[1] + 2,
  });
  const plot = h(
    "div",
    {
      class: "cmw-plot",
      role: "row",
      "aria-rowindex": () => inside.value[0] + 2,
      "data-zoomed": () => view.value.isZoomed,
    },
    canvas,
    h("div", { class: "cmw-box cmw-hovered", style: box(() => hovered.value) }),
    h("div", { class: "cmw-box", style: box(() => selected.value) }),
    keyboardCell,
  );
  pointerControls(store, plot, viewport, hovered, (target) => {
    isOwnClick = true;
    cursor.value = target;
    store.select(layout.value.cellAt(...target));
    keyboardCell.focus({ preventScroll: true });
    isOwnClick = false;
  });

  const moveCursor = gridKeys(store, cursor, 0);
  const onkeydown = (event: KeyboardEvent) => {
    cursor.value = inside.value;
    moveCursor(event);
    if (event.defaultPrevented) viewport.reveal(...inside.value);
  };
  const zoomButton = (text: string, label: string, factor: number) =>
    button(text, () => viewport.zoom(factor), {
      "aria-label": label,
      title: `${label}${factor ? " (Ctrl + scroll)" : ""}`,
    });
  return h(
    "div",
    {
      class: "cmw-canvas",
      style: () => `--top:${top.value}px;--names:${names.value}px;--side:${side.value}px`,
    },
    h(
      "div",
      {
        role: "grid",
        "aria-label": () => layout.value.label,
        "aria-description": KEY_HELP,
        "aria-rowcount": () => layout.value.down.length + 1,
        "aria-colcount": () => layout.value.across.length + 1 + metrics.value.length,
        onkeydown,
      },
      canvasNames(store, viewport, metrics, selected),
      plot,
    ),
    div(
      "cmw-zoom",
      zoomButton("+", "Zoom in", 2),
      zoomButton("−", "Zoom out", 0.5),
      zoomButton("Fit", "Fit all classes", 0),
    ),
    overview(store, viewport),
  );
}
