import { signal } from "@preact/signals-core";
import type { Batch, Intent } from "../wire";
import { isSame } from "./same";

/** A gesture is over once it has been quiet for this long. */
const QUIET_MS = 150;
const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 30_000;

/**
 * The intents that Python has not confirmed, in order. Every batch holds all of them, so none can
 * overtake another, and a lost batch is made good by the next.
 */
export class Outbox {
  readonly client = Math.random().toString(36).slice(2);
  readonly pending = signal<Intent[]>([]);
  #count = 0;
  #sent = 0;
  #done = 0;
  #isBehind = false;
  #isClosed = false;
  #retryMs = FIRST_RETRY_MS;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly transmit: (batch: Pick<Batch, "client" | "intents" | "again">) => void) {}

  add(wanted: Omit<Intent, "number">): Intent {
    const intent = { ...wanted, number: ++this.#count };
    const earlier = this.pending.peek();
    const last = earlier.at(-1);
    this.pending.value = [
      ...(last && replaces(intent, last) ? earlier.slice(0, -1) : earlier),
      intent,
    ];
    this.#retryMs = FIRST_RETRY_MS;
    // One batch is under way at a time, so that a drag leaves no backlog. But the end of a gesture
    // goes out regardless, to be ahead of whichever cell is run next.
    // A correction is work done by hand, and does not wait for a reload to overtake it.
    if (intent.ask === "correct") this.#send(false);
    else if (this.#sent > this.#done) this.#after(QUIET_MS, false);
    else queueMicrotask(() => this.#sent <= this.#done && this.#send(false));
    return intent;
  }

  /** Python is done with the intents up to this number. Returns those that it had not been. */
  confirm(done: number): Intent[] {
    const finished = this.pending.peek().filter(({ number }) => number <= done);
    const isNews = done > this.#done || this.#isBehind;
    if (finished.length) this.pending.value = this.pending.peek().slice(finished.length);
    [this.#done, this.#isBehind] = [Math.max(done, this.#done), false];
    if (!isNews) return finished;
    this.#retryMs = FIRST_RETRY_MS;
    if (this.#sent <= this.#done) this.#send(false);
    return finished;
  }

  /** Part of what Python sent is missing. */
  catchUp() {
    if (!this.#isBehind) this.#after(FIRST_RETRY_MS, true);
    this.#isBehind = true;
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #after(delay: number, again: boolean) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(again), delay);
  }

  #send(again: boolean) {
    const intents = this.pending.peek();
    clearTimeout(this.#timer);
    if (this.#isClosed || (!intents.length && !this.#isBehind)) return;
    this.#sent = this.#count;
    if (again) this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    this.#after(this.#retryMs, true);
    this.transmit({ client: this.client, intents, again });
  }
}

const subjectsOf = ({ settings }: Intent) => Object.keys({ ...settings, ...settings?.thresholds });

/** A change to the same settings of the same subject leaves nothing of the one before it. */
const replaces = (next: Intent, last: Intent) =>
  !next.ask &&
  !last.ask &&
  next.about === last.about &&
  isSame(subjectsOf(next), subjectsOf(last)) &&
  !RIPPLING.some((key) => key in (next.settings ?? {}));

/** Each step of these changes other settings too. */
const RIPPLING = [
  "model_name",
  "compare_to",
  "pos_label",
  "focus_labels",
  "pinned_threshold",
  "selected_slice",
];
