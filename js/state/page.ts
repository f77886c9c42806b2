import type { Host, Intent, Question, Reply, Traits } from "../wire";
import { changed } from "./policy";
import { isSame } from "./same";

export interface SavedPage {
  state: Traits;
  answers: (Question & Reply)[];
}

const isPartOf = (part: object = {}, whole: object = {}) =>
  Object.entries(part).every(([key, value]) => isSame(value, whole[key as keyof object]));

const LIMITS: Record<string, string> = {
  rows: "Examples are here for each cell, at the threshold",
  intervals: "Intervals are here at the threshold",
  changes: "Fixed and broken rows are here at the threshold",
  differences: "Tests are here at the threshold",
  leaderboard: "The leaderboard is here at the threshold",
  points: "These are here at the threshold",
  mix_ups: "These are here at the threshold",
  curves: "Curves are here for the classes",
  open_label: "This file holds only the table",
};

/** An exported page in place of Python. It knows only the answers that were saved with it. */
export function pageHost({ state, answers }: SavedPage): Host {
  const listeners = new Map<string, (reply: Reply) => void>();
  const answerTo = (question: Intent): Reply =>
    answers.find(
      (each) =>
        each.ask === question.ask &&
        isPartOf(each.with, question.with) &&
        isPartOf(each.settings, question.settings),
    ) ?? {
      error: `${LIMITS[question.ask ?? ""] ?? "This is here for the view"} that the page was saved with.`,
    };
  return {
    isPage: true,
    get: (name) => state[name as keyof Traits],
    set() {},
    save_changes() {},
    on: (event, callback) => listeners.set(event, callback),
    off: (event) => listeners.delete(event),
    send({ client, intents }) {
      for (const intent of intents) {
        const { labels, ...changes } = (!intent.ask && intent.settings) || {};
        const settings = changed(state._state.settings, changes);
        state._order = { ...state._order, codes: labels ?? state._order.codes };
        state._state = { ...state._state, settings, done: { [client]: intent.number } };
        if (intent.ask)
          listeners.get("msg:custom")?.({ ...answerTo(intent), client, number: intent.number });
      }
      listeners.get("change:_state")?.({});
    },
  };
}
