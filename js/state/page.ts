import type { Host, Question, Reply } from "../wire";
import { isSame } from "./same";

export interface SavedPage {
  state: Record<string, unknown>;
  answers: (Question & Reply)[];
  detail?: SavedPage;
}

const isPartOf = (part: object = {}, whole: object = {}) =>
  Object.entries(part).every(([key, value]) => isSame(value, whole[key as keyof object]));

const LIMITS: Record<string, string> = {
  rows: "Examples are here for each cell, at the threshold",
  intervals: "Intervals are here at the threshold",
  changes: "Fixed and broken rows are here at the threshold",
  mix_ups: "These are here at the threshold and for the label",
  scores: "Curves are here for the classes",
};

/** An exported page in place of Python. It knows only the answers that were saved with it. */
export function pageHost({ state, answers, detail }: SavedPage): Host {
  const listeners = new Set<(reply: Reply) => void>();
  return {
    isPage: true,
    get: (key) => state[key],
    set: (key, value) => Object.assign(state, { [key]: value }),
    save_changes() {},
    on: (event, callback) => event === "msg:custom" && listeners.add(callback),
    off: (_, callback) => listeners.delete(callback),
    send(question) {
      const saved = answers.find(
        (each) =>
          each.ask === question.ask &&
          isPartOf(each.with, question.with) &&
          isPartOf(each.settings, question.settings),
      );
      const error = `${LIMITS[question.ask] ?? "This is here for the view"} that the page was saved with.`;
      for (const listener of listeners) listener({ ...(saved ?? { error }), id: question.id });
    },
    widget_manager: detail && { get_model: async () => pageHost(detail) },
  };
}
