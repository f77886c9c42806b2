// Whatever a view sets going ends with the scope that it was built in.

import { effect } from "@preact/signals-core";

let disposers: (() => void)[] = [];

export function onDispose(dispose: () => void) {
  disposers.push(dispose);
}

/** Runs `build`, and returns what ends everything that it set going. */
export function scope(build: () => void): () => void {
  const [outer, own] = [disposers, [] as typeof disposers];
  disposers = own;
  try {
    build();
  } finally {
    disposers = outer;
  }
  return () => {
    for (const dispose of own) dispose();
  };
}

/** Runs `run` now, and again whenever a signal that it read changes. */
export function watch(run: () => void) {
  onDispose(effect(() => scope(run)));
}

export function listen<Kind extends Event>(
  target: EventTarget,
  type: string,
  listener: (event: Kind) => void,
  options?: AddEventListenerOptions,
) {
  target.addEventListener(type, listener as EventListener, options);
  onDispose(() => target.removeEventListener(type, listener as EventListener, options));
}

/** Sets a signal, where an assignment would need a block of its own. */
export function put<Value>(target: { value: Value }, value: NoInfer<Value>) {
  target.value = value;
}
