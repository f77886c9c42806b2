// Corrections that Python has not confirmed are kept in the tab's storage, through a reload.

import type { ReadonlySignal } from "@preact/signals-core";
import { watch } from "../scope";
import type { Host, Intent, State } from "../wire";

const KEPT = ["correct", "undo_correction"];

function stored(client: string, intents?: Intent[]): Intent[] {
  const key = `cmwidget-${client}`;
  try {
    if (intents?.length) sessionStorage.setItem(key, JSON.stringify(intents));
    else if (intents) sessionStorage.removeItem(key);
    return JSON.parse(sessionStorage.getItem(key) ?? "[]");
  } catch {
    // A sandboxed output has no storage.
    return [];
  }
}

/** They are sent again under their old client and numbers, so Python still takes each once. */
export function outliveReloads(
  host: Host,
  client: string,
  pending: ReadonlySignal<Intent[]>,
  state: ReadonlySignal<State>,
) {
  watch(() => {
    stored(
      client,
      pending.value.filter(({ ask }) => KEPT.includes(ask ?? "")),
    );
  });
  // The widget's earlier clients are those that it has heard from.
  const earlier = Object.keys(state.peek().done).filter((each) => stored(each).length);
  const left = (each: string) =>
    stored(each).filter(({ number }) => number > state.value.done[each]);
  for (const each of earlier) {
    watch(() => {
      const intents = stored(each, left(each));
      // Later, since sending throws where there is no kernel.
      if (intents.length)
        setTimeout(() => host.send({ client: each, intents, again: false, has: {} }));
    });
  }
}
