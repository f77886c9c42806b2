import { onDispose } from "../scope";

/** Reports an element's inner size as it changes. One that is off screen has none, and is silent. */
export function onResize(element: Element, report: (width: number, height: number) => void) {
  let frame = 0;
  const sizes = new ResizeObserver(([{ contentRect }]) => {
    // What is drawn in answer may resize other elements, which an observer must not do.
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => {
      if (contentRect.width) report(Math.floor(contentRect.width), Math.floor(contentRect.height));
    });
  });
  sizes.observe(element);
  onDispose(() => {
    cancelAnimationFrame(frame);
    sizes.disconnect();
  });
}
