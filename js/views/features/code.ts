import { remote } from "../../state/remote";
import { answered, button, scrolling } from "../../ui/controls";
import { type Child, div, h, show } from "../../ui/dom";
import type { Context } from "../context";

export function codePanel(store: Context): Child {
  const code = remote(store.link, () => ({ ask: "code" }));
  const block = (title: string, text?: string | null) => {
    const source = h("pre", {}, text);
    const copy = async ({ currentTarget }: Event) => {
      getSelection()?.selectAllChildren(source);
      // Without a secure page there is no clipboard, and the selection is ready for Ctrl+C.
      if (!navigator.clipboard) return;
      await navigator.clipboard.writeText(text ?? "");
      (currentTarget as HTMLElement).textContent = "Copied";
    };
    return (
      text && [
        div("cmw-line", h("b", { class: "cmw-grow" }, title), button("Copy", copy)),
        scrolling(title, source),
      ]
    );
  };
  return div(
    "cmw-form cmw-code",
    answered(
      code,
      show(() => [
        block("Restore this view", code.answer.value?.view),
        block("Ship it in NumPy", code.answer.value?.ship),
        block("Ship it in SQL", code.answer.value?.sql),
      ]),
    ),
  );
}
