import { batch, type ReadonlySignal, type Signal, signal } from "@preact/signals-core";
import { onDispose } from "../scope";
import type { Answers, Exact, Host, Question, Reply, Scene, Settings } from "../wire";
import { isSame } from "./same";

// What a widget without one of these traits behaves as.
const DEFAULTS: Settings = {
  threshold: null,
  pinned_threshold: null,
  labels: [],
  focus_labels: null,
  pos_label: null,
  weight_kind: null,
  selected_class: null,
  selected_cell: null,
  normalize: null,
  transpose: false,
  theme: "auto",
  score_axis: "auto",
  shown_metrics: [],
  show_intervals: false,
  tab: null,
  slice_by: null,
  selected_slice: null,
  model_name: null,
  compare_to: null,
  expanded_groups: [],
};
const KEYS = Object.keys(DEFAULTS) as (keyof Settings)[];

/** One view's line to Python: the traits as signals, and questions as promises. */
export class Link {
  readonly settings: { [Key in keyof Settings]: ReadonlySignal<Settings[Key]> };
  readonly scene: Signal<Scene>;
  readonly exact: Signal<Exact>;
  readonly news = signal("");
  /** While set, a threshold from elsewhere cannot pull the thumb from under the pointer. */
  isDragging = false;
  #signals = {} as Record<string, Signal<unknown>>;
  #unsaved: Partial<Settings> = {};
  #frame = 0;
  #waiting = new Map<string | undefined, (reply: Reply) => void>();

  constructor(readonly host: Host) {
    for (const key of KEYS) this.#signals[key] = signal(host.get(key) ?? DEFAULTS[key]);
    this.settings = this.#signals as never;
    this.scene = signal(host.get("_scene") as Scene);
    this.exact = signal(host.get("_exact") as Exact);
    let isQueued = false;
    // One message changes several traits, and hosts announce them one by one.
    const changed = () => {
      if (isQueued) return;
      isQueued = true;
      queueMicrotask(() => {
        isQueued = false;
        this.#read();
      });
    };
    const answered = (reply: Reply) => {
      if (reply.news !== undefined) this.news.value = reply.news;
      this.#waiting.get(reply.id)?.(reply);
    };
    const events = [...KEYS, "_scene", "_exact"].map((key) => `change:${key}`);
    for (const event of events) host.on(event, changed);
    host.on("msg:custom", answered);
    onDispose(() => {
      cancelAnimationFrame(this.#frame);
      for (const event of events) host.off(event, changed);
      host.off("msg:custom", answered);
    });
  }

  #read() {
    const scene = this.host.get("_scene") as Scene;
    if (scene.lists !== this.scene.peek().lists) this.#unsaved = {};
    batch(() => {
      if (scene.revision !== this.scene.peek().revision) this.scene.value = scene;
      this.exact.value = this.host.get("_exact") as Exact;
      for (const key of KEYS) {
        if (key in this.#unsaved || (key === "threshold" && this.isDragging)) continue;
        this.#write(key, this.host.get(key) ?? DEFAULTS[key]);
      }
    });
  }

  #write(key: string, value: unknown) {
    if (!isSame(this.#signals[key].peek(), value)) this.#signals[key].value = value;
  }

  /** Draws at once, and tells Python at most once a frame. */
  set(changes: Partial<Settings>) {
    batch(() => {
      for (const [key, value] of Object.entries(changes)) this.#write(key, value);
    });
    this.news.value = "";
    Object.assign(this.#unsaved, changes);
    this.#frame ||= requestAnimationFrame(() => {
      const changed = Object.entries(this.#unsaved);
      this.#frame = 0;
      this.#unsaved = {};
      for (const [key, value] of changed) {
        if (this.host.get(key) !== undefined) this.host.set(key, value);
      }
      this.host.set("_seen", [this.scene.peek().lists, Math.random()]);
      this.host.save_changes();
    });
  }

  ask<Name extends keyof Answers>(question: Question<Name>): Promise<Answers[Name]> {
    const id = Math.random().toString(36);
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, ({ answer, error }) => {
        this.#waiting.delete(id);
        if (error) reject(new Error(error));
        else resolve(answer as Answers[Name]);
      });
      try {
        this.host.send({ ...question, id, seen: [this.scene.peek().lists] });
      } catch {
        reject(new Error("Python is not connected. Run the cell again."));
      }
    });
  }
}
