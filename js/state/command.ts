import { put } from "../scope";
import type { Answers, Question } from "../wire";
import { NO_ANSWER, PATIENCE_MS } from "./remote";
import type { Store } from "./store";

/** Asks Python for something once, and reports any trouble in the status line. */
export async function command<Name extends keyof Answers>(
  store: Store,
  question: Question<Name>,
  then?: (answer: Answers[Name]) => void,
) {
  const say = (text: string) => put(store.message, text);
  const timer = setTimeout(say, PATIENCE_MS, NO_ANSWER);
  try {
    const answer = await store.link.ask(question);
    say("");
    if (answer !== null) then?.(answer);
  } catch (error) {
    say((error as Error).message);
  }
  clearTimeout(timer);
}
