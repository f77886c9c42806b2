import { batch, computed, type ReadonlySignal, type Signal, signal } from "@preact/signals-core";
import { onDispose } from "../scope";
import type {
  Answers,
  Exact,
  Host,
  Intent,
  Question,
  Reply,
  Scene,
  Settings,
  State,
  StepBlock,
  Traits,
} from "../wire";
import { Outbox } from "./outbox";
import { changed } from "./policy";
import { isSame } from "./same";
import { outliveReloads } from "./unsent";

export const STEPS = ["_steps0", "_steps1", "_steps2", "_steps3"] as const;
const PARTS = ["_scene", "_exact", "_order", ...STEPS] as const;
/** An answer is sent before the state that confirms its question, and is lost if it is this late. */
const GRACE_MS = 1000;
const DRAGGED = ["threshold", "thresholds"];
/** These mean nothing in a scene of other classes, or of another score. */
const OF_THE_SCENE = [
  "threshold",
  "thresholds",
  "pinned_threshold",
  "labels",
  "focus_labels",
  "selected_class",
  "selected_cell",
];

/**
 * A widget's line to Python, which its views share. A setting is Python's value under the intents
 * that Python has yet to apply, so a gesture shows at once and is never drawn back.
 */
export class Link {
  readonly settings = {} as { [Key in keyof Settings]: ReadonlySignal<Settings[Key]> };
  readonly scene: Signal<Scene>;
  readonly exact: Signal<Exact>;
  readonly state: Signal<State>;
  readonly steps = signal<StepBlock[]>([]);
  readonly news = signal("");
  /** What has been asked for that only Python can do. */
  readonly commands = computed(() =>
    this.#outbox.pending.value.filter((each) => each.ask && !each.revision),
  );
  /** The scene in which the thumb is held. No other threshold can pull it from under the pointer. */
  grabbed: Scene | undefined;
  #order: number[];
  #stepStamps = "";
  #outbox = new Outbox((sent) => {
    const has = Object.fromEntries(PARTS.map((name) => [name, this.#get(name).stamp]));
    try {
      this.host.send({ ...sent, has });
    } catch {
      // There is no kernel. The view says so once an answer is overdue.
    }
  });
  #waiting = new Map<number, (reply: Reply | null) => void>();

  constructor(readonly host: Host) {
    this.scene = signal(this.#get("_scene"));
    this.exact = signal(this.#get("_exact"));
    this.state = signal(this.#get("_state"));
    this.#order = this.#get("_order").codes;
    this.#readSteps();
    this.#overlay();
    let isQueued = false;
    // One message changes several traits, and hosts announce them one by one.
    const onChange = () => {
      if (!isQueued)
        queueMicrotask(() => {
          isQueued = false;
          this.#read();
        });
      isQueued = true;
    };
    const replied = (reply: Reply) => {
      const isOwn = reply.client === this.#outbox.client;
      const settle = isOwn && this.#waiting.get(reply.number ?? 0);
      if (settle) settle(reply);
      else if (isOwn ? reply.error : reply.news !== undefined)
        this.news.value = reply.error ?? reply.news ?? "";
    };
    const events = [...PARTS, "_state"].map((name) => `change:${name}`);
    for (const event of events) host.on(event, onChange);
    host.on("msg:custom", replied);
    outliveReloads(host, this.#outbox.client, this.#outbox.pending, this.state);
    onDispose(() => {
      this.#outbox.close();
      for (const event of events) host.off(event, onChange);
      host.off("msg:custom", replied);
    });
  }

  get isDragging() {
    return this.grabbed !== undefined;
  }

  #get<Name extends keyof Traits>(name: Name) {
    return this.host.get(name) as Traits[Name];
  }

  #read() {
    const [state, scene, exact] = [this.#get("_state"), this.#get("_scene"), this.#get("_exact")];
    // After a reconnection a host may restore an older state than the one that is shown.
    const isOld = state.stamp < this.state.peek().stamp;
    if (isOld || PARTS.some((name) => this.#get(name).stamp !== state.stamps[name]))
      return this.#outbox.catchUp();
    const finished = batch(() => {
      if (scene.revision !== this.scene.peek().revision) this.scene.value = scene;
      if (exact.stamp !== this.exact.peek().stamp) this.exact.value = exact;
      this.state.value = state;
      this.#readSteps();
      this.#order = this.#get("_order").codes;
      const finished = this.#outbox.confirm(state.done[this.#outbox.client] ?? 0);
      this.#overlay();
      return finished;
    });
    for (const { number } of finished) {
      if (this.#waiting.has(number)) setTimeout(() => this.#waiting.get(number)?.(null), GRACE_MS);
    }
    if (finished.some(({ revision }) => !revision)) {
      // Hosts that rerun cells do so when the browser sets a trait.
      this.host.set("_touched", Math.random());
      this.host.save_changes();
    }
  }

  #readSteps() {
    const traits = STEPS.map((name) => this.#get(name));
    const stamps = traits.map(({ stamp }) => stamp).join();
    if (stamps !== this.#stepStamps) this.steps.value = traits.flatMap(({ blocks }) => blocks);
    this.#stepStamps = stamps;
  }

  #overlay() {
    let values: Partial<Settings> = { ...this.state.peek().settings, labels: this.#order };
    let isHeld = this.grabbed?.about === this.scene.peek().about;
    for (const { ask, about, settings } of this.#outbox.pending.peek()) {
      const fitting = Object.entries((!ask && settings) || {}).filter(
        ([key]) => about === this.scene.peek().about || !OF_THE_SCENE.includes(key),
      );
      values = changed(values, Object.fromEntries(fitting));
      isHeld &&= !fitting.some(([key]) => DRAGGED.includes(key));
    }
    const signals = this.settings as unknown as Record<string, Signal<unknown>>;
    for (const [key, value] of Object.entries(values)) {
      signals[key] ??= signal(value);
      if (!(isHeld && DRAGGED.includes(key)) && !isSame(signals[key].peek(), value))
        signals[key].value = value;
    }
  }

  #intend(parts: Partial<Intent>, { about, batch } = this.scene.peek()) {
    return this.#outbox.add({ about, batch, ...parts });
  }

  set(settings: Partial<Settings>, on?: Scene) {
    batch(() => {
      this.news.value = "";
      this.#intend({ settings }, on);
      this.#overlay();
    });
  }

  /**
   * With a `revision` it is a question about that scene, whose answer is null once Python has
   * another. Without one it may change the view, and so is never made twice.
   */
  ask<Name extends keyof Answers>(
    question: Question<Name>,
    revision?: number,
  ): Promise<Answers[Name] | null> {
    const { number } = this.#intend({ ...question, revision });
    return new Promise((resolve, reject) => {
      this.#waiting.set(number, (reply) => {
        this.#waiting.delete(number);
        if (!reply) resolve(revision ? this.ask(question, revision) : null);
        else if (reply.error) reject(new Error(reply.error));
        else resolve(reply.answer as Answers[Name] | null);
      });
    });
  }
}
