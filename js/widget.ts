import { scope } from "./scope";
import { pageHost, type SavedPage } from "./state/page";
import { app } from "./views/app";
import type { Host } from "./wire";

function render({ model, el }: { model: Host; el: HTMLElement }): () => void {
  el.classList.add("cmw-host");
  const dispose = scope(() => el.append(app(model)));
  return () => {
    dispose();
    el.replaceChildren();
  };
}

// An exported page has this bundle inline, where nothing can import from it.
Object.assign(globalThis, {
  cmwidgetPage: (el: HTMLElement, saved: SavedPage) => render({ model: pageHost(saved), el }),
});

export default { render };
