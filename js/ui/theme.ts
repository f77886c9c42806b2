import { type ReadonlySignal, signal } from "@preact/signals-core";
import { listen, onDispose } from "../scope";

/** Whether the page around `element` is dark. It follows the host's theme as it changes. */
export function hostIsDark(element: HTMLElement): {
  isDark: ReadonlySignal<boolean>;
  look(): void;
} {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { documentElement: html, body } = document;
  const isDark = signal(false);
  const look = () => {
    // Colab and VS Code name their theme. The others pass down `color-scheme`.
    const named =
      html.getAttribute("theme") ?? body.dataset.vscodeThemeKind ?? body.dataset.jpThemeLight;
    const scheme = getComputedStyle(element.parentElement ?? body).colorScheme;
    isDark.value = named
      ? /^(dark|false|vscode-dark|vscode-high-contrast)$/.test(named)
      : scheme.includes("dark") && (system.matches || !scheme.includes("light"));
  };
  // marimo restyles the widget's own wrapper a moment after the page.
  const lookSoon = () => {
    look();
    setTimeout(look, 100);
  };
  const observer = new MutationObserver(lookSoon);
  for (const each of [html, body]) observer.observe(each, { attributes: true });
  listen(system, "change", lookSoon);
  onDispose(() => observer.disconnect());
  look();
  return { isDark, look };
}
