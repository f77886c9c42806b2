import { scope } from "./scope";
import { Link } from "./state/link";
import { pageHost, type SavedPage } from "./state/page";
import { app } from "./views/app";
import type { Host } from "./wire";

/** Called once for each widget, however many views it has. */
function widget() {
  let link: Link;
  return {
    initialize: ({ model }: { model: Host }) =>
      scope(() => {
        link = new Link(model);
      }),
    render({ el }: { el: HTMLElement }) {
      el.classList.add("cmw-host");
      const dispose = scope(() => el.append(app(link)));
      return () => {
        dispose();
        el.replaceChildren();
      };
    },
  };
}

// An exported page has this bundle inline, where nothing can import from it.
Object.assign(globalThis, {
  cmwidgetPage(el: HTMLElement, saved: SavedPage) {
    const { initialize, render } = widget();
    initialize({ model: pageHost(saved) });
    render({ el });
  },
});

export default widget;
