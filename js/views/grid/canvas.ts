import { computed, type Signal, signal, untracked } from "@preact/signals-core";
import { mostErrorsFirst } from "../../state/ranking";
import { button } from "../../ui/controls";
import { clamp, div, h, listen, range, redraw, watch } from "../../ui/dom";
import { dragging } from "../../ui/drag";
import type { Context } from "../context";
import { cellSentence } from "../selection";
import { cellLabel, frameOf, painter } from "./cell";
import { classHeader, dropTarget, metricCell, metricHeader } from "./headers";
import { type Cursor, gridKeys, KEY_HELP } from "./keys";
import { fitMetrics, metricWidth } from "./measure";
import { paintCanvas } from "./paint";
import { createViewport, type Viewport } from "./viewport";

const NAME_PITCH = 14;
const OVERVIEW = 84;

/** The grid on a canvas, with zoom and pan, for more classes than a table can hold. */
export function canvasGrid(
  store: Context,
  room: () => number,
  cursor: Signal<Cursor>,
): HTMLElement {
  const frame = computed(() => frameOf(store));
  const names = computed(() => (room() < 480 ? 76 : 124));
  const side = computed(() =>
    Math.floor(clamp(room() - names.value - (room() > 600 ? 136 : 4), 200, 560)),
  );
  const metrics = computed(() => fitMetrics(store, room() - names.value - side.value - 8));
  const viewport = createViewport(
    () => side.value,
    () => store.lines.value.predicted.length,
  );
  const { view } = viewport;
  const hovered = signal<Cursor | null>(null);
  const canvas = h("canvas", { "aria-hidden": true });
  watch(() => paintCanvas(canvas, store, side.value, view.value));

  const selected = computed((): Cursor | null => {
    const code = store.settings.selected_class.value;
    const cell = store.settings.selected_cell.value ?? (code === null ? null : [code, code]);
    return cell && frame.value.turn(store.lines.value.of[cell[0]], store.lines.value.of[cell[1]]);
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
      clamp(cursor.value[0], 0, frame.value.down.length - 1),
      clamp(cursor.value[1], 0, frame.value.across.length - 1),
    ],
  );
  const cursorLabel = () => {
    const [y, x] = inside.value;
    return cellLabel(
      store,
      frame.value.cellAt(y, x),
      painter(store)(...frame.value.turn(y, x)).text,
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
    store.select(frame.value.cellAt(...target));
    keyboardCell.focus({ preventScroll: true });
    isOwnClick = false;
  });

  const moveCursor = gridKeys(store, cursor, () => 0, 0);
  const onkeydown = (event: KeyboardEvent) => {
    cursor.value = inside.value;
    moveCursor(event);
    if (event.defaultPrevented) viewport.reveal(...inside.value);
  };
  const zoomButton = (text: string, label: string, factor: number) =>
    button(text, () => viewport.zoom(factor), { "aria-label": label, title: label });
  return h(
    "div",
    { class: "cmw-canvas", style: () => `--names:${names.value}px;--side:${side.value}px` },
    h(
      "div",
      {
        role: "grid",
        "aria-label": () =>
          `${frame.value.titles[0]} classes down, ${frame.value.titles[1].toLowerCase()} classes across`,
        "aria-description": KEY_HELP,
        "aria-rowcount": () => frame.value.down.length + 1,
        "aria-colcount": () => frame.value.across.length + 1 + metrics.value.length,
        onkeydown,
      },
      headers(store, viewport, metrics, selected),
      plot,
    ),
    div(
      "cmw-line cmw-zoom",
      zoomButton("+", "Zoom in", 2),
      zoomButton("−", "Zoom out", 0.5),
      zoomButton("Fit", "Fit all classes", 0),
      h(
        "span",
        { class: "cmw-note cmw-clip" },
        "Drag to pan. Ctrl + scroll or double-click to zoom.",
      ),
    ),
    overview(store, viewport),
  );
}

/** Names for as many lines as have room: all, or the selected and those with most errors. */
function headers(
  store: Context,
  { view, side }: Viewport,
  metrics: { readonly value: ReturnType<typeof fitMetrics> },
  selected: { readonly value: Cursor | null },
) {
  const drop = dropTarget();
  const byErrors = computed(() => {
    const [{ of }] = [store.lines.value, store.scene.value];
    return untracked(() => mostErrorsFirst(store).map((code) => of[code]));
  });
  const namedLines = (first: number, count: number, wanted?: number) => {
    const { pitch } = view.value;
    const offset = (line: number) => (line + 0.5 - first) * pitch;
    const isVisible = (line: number) =>
      line < count && offset(line) >= 5 && offset(line) <= side() - 5;
    if (pitch >= NAME_PITCH)
      return range(Math.ceil(side() / pitch) + 1)
        .map((step) => Math.floor(first) + step)
        .filter(isVisible);
    const kept: number[] = [];
    for (const line of [wanted ?? -1, ...byErrors.value]) {
      if (
        isVisible(line) &&
        kept.every((other) => Math.abs(other - line) * pitch >= NAME_PITCH + 2)
      )
        kept.push(line);
    }
    return kept.sort((one, other) => one - other);
  };
  return redraw(div("cmw-contents"), () => {
    const { down, across, titles } = frameOf(store);
    const { x, y, pitch } = view.value;
    const widths = `--metrics:${metrics.value.map((metric) => `${metricWidth(store, metric)}px`).join(" ")}`;
    const at = (line: number, first: number) => `--at:${(line + 0.5 - first) * pitch}px`;
    const isTick = pitch < NAME_PITCH;
    return [
      h(
        "div",
        { role: "row", class: "cmw-heads", "aria-rowindex": 1, style: widths },
        h(
          "div",
          { role: "columnheader", class: "cmw-axis" },
          `${titles[1]} →`,
          h("br"),
          `${titles[0]} ↓`,
        ),
        div(
          "",
          namedLines(x, across.length, selected.value?.[1]).map((line) =>
            classHeader(store, across[line], false, () => pitch, drop, {
              style: at(line, x),
              "data-tick": isTick,
            }),
          ),
        ),
        metrics.value.map((metric) => metricHeader(store, metric)),
      ),
      namedLines(y, down.length, selected.value?.[0]).map((line) =>
        h(
          "div",
          {
            role: "row",
            class: "cmw-lane",
            "aria-rowindex": line + 2,
            style: `${widths};${at(line, y)}`,
          },
          classHeader(store, down[line], true, () => pitch, drop, { "data-tick": isTick }),
          div(""),
          metrics.value.map((metric) => metricCell(store, metric, down[line], {}, pitch >= 26)),
        ),
      ),
    ];
  });
}

function pointerControls(
  store: Context,
  plot: HTMLElement,
  viewport: Viewport,
  hovered: Signal<Cursor | null>,
  choose: (target: Cursor) => void,
) {
  const { view } = viewport;
  const offsets = ({ clientX, clientY }: MouseEvent): Cursor => {
    const box = plot.getBoundingClientRect();
    return [clientY - box.top, clientX - box.left];
  };
  /** The cell under the pointer. Where cells are dots, the strongest one close by. */
  const under = (event: MouseEvent): Cursor | null => {
    const [{ x, y, pitch }, [top, left]] = [view.value, offsets(event)];
    const [line, column] = [y + top / pitch, x + left / pitch];
    const { down, across, turn } = frameOf(store);
    let best: Cursor = [Math.floor(line), Math.floor(column)];
    if (pitch < 4) {
      const { now, strengths, kinds } = store.sheet.value;
      const [ys, xs] = turn(now.cells.rows, now.cells.columns);
      let most = 0;
      strengths.forEach((strength, place) => {
        const weight = kinds[place] ? strength : strength / 2;
        if (
          weight <= most ||
          Math.abs(ys[place] - line) * pitch > 4 ||
          Math.abs(xs[place] - column) * pitch > 4
        )
          return;
        [most, best] = [weight, [ys[place], xs[place]]];
      });
    }
    return down[best[0]] === undefined || across[best[1]] === undefined ? null : best;
  };
  const leave = () => {
    hovered.value = null;
    store.tip.hide();
  };
  let from = view.peek();
  const pan = dragging({
    slack: 3,
    start() {
      from = view.peek();
      leave();
    },
    move: (_, dx, dy) => viewport.moveTo(from.y - dy / from.pitch, from.x - dx / from.pitch),
    end(event, hasMoved) {
      const target = !hasMoved && under(event);
      if (target) choose(target);
    },
  });
  listen(plot, "pointerdown", pan);
  listen(plot, "pointerleave", leave);
  listen<PointerEvent>(plot, "pointermove", (event) => {
    const target = event.buttons ? null : under(event);
    if (!target) return leave();
    hovered.value = target;
    const cell = frameOf(store).cellAt(...target);
    store.tip.show(new DOMRect(event.clientX + 12, event.clientY - 12, 0, 24), () =>
      div("", cellSentence(store, cell)),
    );
  });
  listen<MouseEvent>(plot, "dblclick", (event) =>
    viewport.zoom(event.shiftKey ? 0.25 : 4, ...offsets(event)),
  );
  // A plain wheel scrolls the notebook. A pinch on a trackpad arrives with Ctrl held.
  const zoom = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    viewport.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 100), ...offsets(event));
  };
  listen(plot, "wheel", zoom, { passive: false });
}

function overview(store: Context, { view, side, lineCount, centre }: Viewport): HTMLElement {
  const canvas = h("canvas");
  const isZoomed = computed(() => view.value.isZoomed);
  watch(
    () =>
      isZoomed.value &&
      paintCanvas(canvas, store, OVERVIEW, { x: 0, y: 0, pitch: OVERVIEW / lineCount() }),
  );
  const follow = ({ clientX, clientY }: PointerEvent) => {
    const { top, left } = canvas.getBoundingClientRect();
    centre(((clientY - top) / OVERVIEW) * lineCount(), ((clientX - left) / OVERVIEW) * lineCount());
  };
  const window = () => {
    const { x, y, pitch } = view.value;
    const [top, left, size] = [y, x, side() / pitch].map(
      (lines) => `${(lines / lineCount()) * 100}%`,
    );
    return `top:${top};left:${left};width:${size};height:${size}`;
  };
  return h(
    "div",
    {
      class: "cmw-overview",
      "aria-hidden": true,
      hidden: () => !isZoomed.value,
      onpointerdown: dragging({ start: follow, move: follow }),
    },
    canvas,
    h("div", { class: "cmw-box", style: window }),
  );
}
