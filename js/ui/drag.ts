interface Drag {
  start?(event: PointerEvent): void;
  /** `dx` and `dy` are from where the pointer went down. */
  move(event: PointerEvent, dx: number, dy: number): void;
  /** The browser cancels when a finger turns out to be scrolling. That event has no position. */
  end?(event: PointerEvent, outcome: "click" | "drag" | "cancel"): void;
  /** How far the pointer must travel before this is a drag and not a click. */
  slack?: number;
}

/** A `pointerdown` listener that follows a mouse, a pen or a finger until it lifts. */
export const dragging =
  ({ start, move, end, slack = 0 }: Drag) =>
  (down: PointerEvent) => {
    if (down.button !== 0 || !down.isPrimary) return;
    const finished = new AbortController();
    const options = { signal: finished.signal, capture: true };
    let hasMoved = false;
    // On the window, since the element may be drawn anew while it is held.
    addEventListener(
      "pointermove",
      (event) => {
        const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
        hasMoved ||= Math.hypot(dx, dy) > slack;
        if (hasMoved && event.pointerId === down.pointerId) move(event, dx, dy);
      },
      options,
    );
    for (const type of ["pointerup", "pointercancel"] as const) {
      addEventListener(
        type,
        (event) => {
          if (event.pointerId !== down.pointerId) return;
          finished.abort();
          end?.(event, type === "pointercancel" ? "cancel" : hasMoved ? "drag" : "click");
        },
        options,
      );
    }
    start?.(down);
  };
