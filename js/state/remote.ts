import { batch, computed, type ReadonlySignal, signal, untracked } from "@preact/signals-core";
import { onDispose, watch } from "../scope";
import type { Answers, Question } from "../wire";
import type { Link } from "./link";

export const NO_ANSWER = "Waiting for Python, which is busy or not connected.";
export const PATIENCE_MS = 700;

export interface Remote<Answer> {
  /** The latest answer about this scene. It may be to an earlier question. */
  answer: ReadonlySignal<Answer | undefined>;
  isCurrent: ReadonlySignal<boolean>;
  /** An error, or word that the answer is overdue. */
  trouble: ReadonlySignal<string>;
}

/** True once `isWaiting` has held for long enough to be worth a word. */
export function overdue(
  isWaiting: () => boolean,
  restart?: () => unknown,
): ReadonlySignal<boolean> {
  const waiting = computed(isWaiting);
  const isLate = signal(false);
  watch(() => {
    restart?.();
    isLate.value = false;
    if (!waiting.value) return;
    const timer = setTimeout(() => {
      isLate.value = true;
    }, PATIENCE_MS);
    onDispose(() => clearTimeout(timer));
  });
  return isLate;
}

/**
 * Keeps the answer to a changing question. One is in flight at a time, so that a drag leaves no
 * backlog and answers cannot arrive out of order.
 */
export function remote<Name extends keyof Answers>(
  link: Link,
  question: () => Question<Name> | null,
): Remote<Answers[Name]> {
  const wanted = computed(() => JSON.stringify([question(), link.scene.value.revision]));
  const got = signal<{ key: string; revision: number; answer?: Answers[Name]; error?: string }>();
  const isFlying = signal(false);
  const isAsked = computed(() => question() !== null);
  const isCurrent = computed(() => got.value?.key === wanted.value);
  watch(() => {
    const key = wanted.value;
    if (isFlying.value || isCurrent.value || !isAsked.value) return;
    const [asked, revision] = JSON.parse(key);
    const settle = (result: object) =>
      batch(() => {
        got.value = { key, revision, ...result };
        isFlying.value = false;
      });
    isFlying.value = true;
    untracked(() => link.ask<Name>(asked, revision)).then(
      (answer) => settle({ answer: answer ?? undefined }),
      (error) => settle({ error: error.message }),
    );
  });
  const isLate = overdue(
    () => isAsked.value && !isCurrent.value,
    () => got.value,
  );
  return {
    answer: computed(() =>
      isAsked.value && got.value?.revision === link.scene.value.revision
        ? got.value.answer
        : undefined,
    ),
    isCurrent,
    trouble: computed(() =>
      isLate.value ? NO_ANSWER : (isCurrent.value && got.value?.error) || "",
    ),
  };
}
