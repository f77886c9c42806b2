import type { Signal } from "@preact/signals-core";
import { clamp } from "../../numbers";
import { listen, onDispose, watch } from "../../scope";
import { div } from "../../ui/dom";
import { dragging } from "../../ui/drag";
import type { Context } from "../context";
import { cellSentence } from "../sentence";
import { layoutOf } from "./cell";
import type { Cursor } from "./keys";
import type { Viewport } from "./viewport";

export function pointerControls(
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
    const { down, across, turn } = layoutOf(store);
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
  // The cell that was pointed at may not outlive these lines.
  watch(() => {
    void store.lines.value;
    onDispose(() => hovered.peek() && leave());
  });
  let from = view.peek();
  const pan = dragging({
    slack: 3,
    start() {
      from = view.peek();
      leave();
    },
    move(_, dx, dy) {
      plot.classList.add("cmw-panning");
      viewport.moveTo(from.y - dy / from.pitch, from.x - dx / from.pitch);
    },
    end(event, outcome) {
      plot.classList.remove("cmw-panning");
      const target = outcome === "click" && under(event);
      if (target) choose(target);
    },
  });
  listen(plot, "pointerdown", pan);
  listen(plot, "pointerleave", leave);
  listen<PointerEvent>(plot, "pointermove", (event) => {
    const target = event.buttons ? null : under(event);
    if (!target) return leave();
    hovered.value = target;
    const cell = layoutOf(store).cellAt(...target);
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
