import type { TestContext } from "node:test";
import { deflateSync } from "fflate";
import { scope } from "../scope";
import { Link, STEPS } from "../state/link";
import type { Batch, Reply } from "../wire";

export const pack = (values: number[]) =>
  `8${Buffer.from(deflateSync(new Uint8Array(Float64Array.from(values).buffer))).toString("base64")}`;

/** Takes over the timers. Returns what lets promises settle and then some time pass. */
export function clock(test: TestContext) {
  test.mock.timers.enable({ apis: ["setTimeout"] });
  return async (milliseconds = 0) => {
    await new Promise(setImmediate);
    test.mock.timers.tick(milliseconds);
    await new Promise(setImmediate);
  };
}

/** A host whose kernel says only what a test makes it say. */
export class Kernel {
  readonly batches: Batch[] = [];
  readonly listeners = new Map<string, (reply: Reply) => void>();
  traits = {
    _scene: { stamp: 1, revision: 1, about: 1, batch: 0, slider: {}, basis: {} },
    _exact: { stamp: 1 },
    _order: { stamp: 1, codes: [0, 1] },
    ...Object.fromEntries(STEPS.map((name) => [name, { stamp: 1, blocks: [] }])),
    _state: {
      stamp: 1,
      stamps: {
        _scene: 1,
        _exact: 1,
        _order: 1,
        ...Object.fromEntries(STEPS.map((name) => [name, 1])),
      },
      done: {},
      latestSteps: [],
      settings: {
        threshold: 0.5,
        thresholds: {},
        transpose: false,
        step: null,
        same_threshold: [],
      },
    },
  };
  touches = 0;

  get = (name: string) => this.traits[name];
  set() {}
  save_changes = () => this.touches++;
  on = (event: string, listener: (reply: Reply) => void) => this.listeners.set(event, listener);
  off = (event: string) => this.listeners.delete(event);
  send = (batch: Batch) => this.batches.push(batch);

  get last() {
    return this.batches.at(-1);
  }

  reply(number: number, reply: Reply) {
    this.listeners.get("msg:custom")({ client: this.last.client, number, ...reply });
  }

  /** Sends a state. With `scene`, a new scene goes with it. */
  update({ done = 0, settings = {}, scene = undefined, isSceneLost = false }) {
    const { _state, _scene } = this.traits;
    const stamp = _state.stamps._scene + Number(Boolean(scene));
    if (scene && !isSceneLost) this.traits._scene = { ..._scene, ...scene, stamp, revision: stamp };
    this.traits._state = {
      stamp: _state.stamp + 1,
      stamps: { ..._state.stamps, _scene: stamp },
      done: done ? { [this.last.client]: done } : _state.done,
      settings: { ..._state.settings, ...settings },
    };
    this.listeners.get("change:_state")({});
  }
}

export function linked(test: TestContext) {
  const [kernel, pass] = [new Kernel(), clock(test)];
  let link: Link;
  const close = scope(() => {
    link = new Link(kernel);
  });
  test.after(close);
  return { kernel, link, pass, close };
}
