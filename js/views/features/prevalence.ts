// The class mix that the rows are reweighted to.

import { signal } from "@preact/signals-core";
import { watch } from "../../scope";
import { command } from "../../state/command";
import { unpack } from "../../state/packing";
import { remote } from "../../state/remote";
import { button, chip, entryField, named, parseNumber, troubleLine } from "../../ui/controls";
import { type Child, div, h, span, when } from "../../ui/dom";
import type { Context } from "../context";

const MOST_LISTED = 8;
const inPercent = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 6 }).format;
const roughly = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 }).format;

const setShare = (store: Context, code: number | null, share: number | null) =>
  command(store, { ask: "set_share", with: { code, share } });

/** Of two classes the positive one, of a few all, and of many the selected one. */
function listedCodes(store: Context): number[] {
  const [positive, order] = [store.positive.peek(), store.order.peek()];
  if (positive !== null) return [positive];
  return order.length <= MOST_LISTED
    ? order
    : [store.selected.peek() ?? store.scene.peek().positive ?? []]
        .flat()
        .slice(0, 1)
        .filter((code) => code < order.length);
}

export function prevalencePanel(store: Context): Child {
  const shares = remote(store.link, () => ({ ask: "shares" }));
  const problem = signal("");
  // The last answer stays while the next is due, so that the fields do not blink.
  let known = shares.answer.peek();
  const percent = (kind: "now" | "observed", code: number, write: typeof inPercent) => {
    known = shares.answer.value ?? known;
    return known ? write(100 * unpack(known[kind])[code]) : "";
  };
  const line = (code: number) => {
    const enter = (text: string) => {
      const share = parseNumber(text.replace(/ ?%? *$/, "%"));
      problem.value = share > 0 && share < 1 ? "" : `“${text}” is not between 0 and 100%.`;
      if (!problem.value) setShare(store, code, share);
    };
    const field = entryField(() => percent("now", code, inPercent), enter, {
      size: 7,
      "data-key": `share-${code}`,
      onfocus: () => field.select(),
    });
    // The first field has the focus before Python has said what it holds.
    watch(() => {
      if (shares.answer.value && field.matches(":focus")) queueMicrotask(() => field.select());
    });
    return h(
      "label",
      { class: "cmw-line" },
      span("cmw-grow cmw-clip", named(store.name(code))),
      span("cmw-note", () => `observed ${percent("observed", code, roughly)}%\u2002`),
      field,
      "%",
    );
  };
  const codes = listedCodes(store);
  return div(
    "cmw-form",
    div("cmw-note", "How common is each class where the model will be used?"),
    codes.length ? codes.map(line) : "To set one class’s share, first select it.",
    troubleLine(() => problem.value || shares.trouble.value),
    div(
      "cmw-line",
      button("Equal shares", () => setShare(store, null, 1)),
      when(
        () => store.scene.value.mix,
        () => button("As observed", () => setShare(store, null, null)),
      ),
    ),
  );
}

export const prevalenceChip = (store: Context): Child =>
  store.scene.value.mix &&
  chip(
    ["Reweighted to ", named(store.scene.value.mix)],
    "Back to the classes as observed",
    store.hasPython && (() => setShare(store, null, null)),
  );
