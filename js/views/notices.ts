import { div, redraw, span } from "../ui/dom";
import { menu } from "../ui/popover";
import type { Context } from "./context";

/** What the reader should know of the data. The start of it shows, and a click opens the rest. */
export function notices(store: Context): HTMLElement {
  return redraw(div("cmw-notices"), () => {
    const all = store.scene.value.notices;
    return (
      all.length > 0 &&
      menu(
        "Notices",
        span("cmw-two-lines", all.join(" ")),
        () =>
          div(
            "cmw-form",
            all.map((notice) => div("cmw-notice", notice)),
          ),
        { class: "cmw-notice cmw-note" },
      )
    );
  });
}
