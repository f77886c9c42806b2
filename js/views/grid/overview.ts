import { computed } from "@preact/signals-core";
import { watch } from "../../scope";
import { h } from "../../ui/dom";
import { dragging } from "../../ui/drag";
import type { Context } from "../context";
import { screenLook } from "./cell";
import { paintCanvas } from "./paint";
import type { Viewport } from "./viewport";

const OVERVIEW = 72;

/** The whole grid in small, with the part that is on screen. */
export function overview(store: Context, { view, side, lineCount, centre }: Viewport): HTMLElement {
  const canvas = h("canvas");
  const isZoomed = computed(() => view.value.isZoomed);
  watch(
    () =>
      isZoomed.value &&
      paintCanvas(canvas, store, screenLook(store), OVERVIEW, {
        x: 0,
        y: 0,
        pitch: OVERVIEW / lineCount(),
      }),
  );
  const follow = ({ clientX, clientY }: PointerEvent) => {
    const { top, left } = canvas.getBoundingClientRect();
    centre(((clientY - top) / OVERVIEW) * lineCount(), ((clientX - left) / OVERVIEW) * lineCount());
  };
  const onScreen = () => {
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
    h("div", { class: "cmw-box", style: onScreen }),
  );
}
