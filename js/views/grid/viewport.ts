import { computed, signal } from "@preact/signals-core";
import { clamp } from "../../numbers";

const READABLE = 28;
const LARGEST = 56;

/** Which part of a large grid is on the canvas. `x` and `y` are in cells, `pitch` in pixels. */
export function createViewport(side: () => number, lineCount: () => number) {
  const wanted = signal({ x: 0, y: 0, pitch: 0 });
  const view = computed(() => {
    const fit = side() / lineCount();
    const pitch = clamp(wanted.value.pitch, fit, Math.max(fit, LARGEST));
    const last = lineCount() - side() / pitch;
    return {
      x: clamp(wanted.value.x, 0, last),
      y: clamp(wanted.value.y, 0, last),
      pitch,
      isZoomed: pitch > fit,
    };
  });
  const centre = (y: number, x: number, pitch = view.peek().pitch) => {
    const half = side() / pitch / 2 - 0.5;
    wanted.value = { x: x - half, y: y - half, pitch };
  };
  return {
    view,
    side,
    lineCount,
    centre,
    moveTo(y: number, x: number) {
      wanted.value = { x, y, pitch: wanted.peek().pitch };
    },
    /** Zooms about a point on the canvas, which stays where it is. */
    zoom(factor: number, top = side() / 2, left = side() / 2) {
      const { x, y, pitch } = view.peek();
      const next = clamp(pitch * factor, side() / lineCount(), Math.max(pitch, LARGEST));
      wanted.value = {
        x: x + left / pitch - left / next,
        y: y + top / pitch - top / next,
        // A grid that fits goes on fitting when its room changes.
        pitch: next > side() / lineCount() ? next : 0,
      };
    },
    /** Brings a cell into sight, large enough to read. */
    reveal(y: number, x: number) {
      const now = view.peek();
      const isInside = (line: number, first: number) =>
        line >= first && line + 1 <= first + side() / now.pitch + 1e-6;
      if (now.pitch < 12) centre(y, x, READABLE);
      else if (!isInside(y, now.y) || !isInside(x, now.x)) centre(y, x);
    },
  };
}
export type Viewport = ReturnType<typeof createViewport>;
