import type { Host, Question, Reply } from "../wire";

export interface SavedPage {
  state: Record<string, unknown>;
  answers: (Question & Reply)[];
  detail?: SavedPage;
}

export const isSame = (one: unknown, other: unknown) =>
  one === other || JSON.stringify(one) === JSON.stringify(other);

const isPartOf = (part: object = {}, whole: object = {}) =>
  Object.entries(part).every(([key, value]) => isSame(value, whole[key as keyof object]));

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
      const error =
        question.ask === "rows"
          ? "This page holds examples for each cell at the threshold that it was saved with."
          : "This needs Python: the page holds it only as it was saved.";
      for (const listener of listeners) listener({ ...(saved ?? { error }), id: question.id });
    },
    widget_manager: detail && { get_model: async () => pageHost(detail) },
  };
}
