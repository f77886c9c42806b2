import assert from "node:assert/strict";
import { test } from "node:test";
import { scope } from "../scope";
import { createStore, type Store } from "../state/store";
import { linked } from "./kernel";

test("a gesture shows at once, and an older state does not draw it back", async (t) => {
  const { kernel, link, pass } = linked(t);
  link.set({ threshold: 0.6 });
  await pass();
  link.set({ threshold: 0.7 });
  kernel.update({ done: 1, settings: { threshold: 0.6, transpose: true } });
  await pass();
  assert.deepEqual([link.settings.threshold.value, link.settings.transpose.value], [0.7, true]);
});

test("a refused gesture is taken back, with the reason", async (t) => {
  const { kernel, link, pass } = linked(t);
  link.set({ threshold: 0.6 });
  await pass();
  kernel.reply(1, { error: "No." });
  kernel.update({ done: 1 });
  await pass();
  assert.deepEqual([link.settings.threshold.value, link.news.value], [0.5, "No."]);
});

test("a waiting threshold is not shown on another label", async (t) => {
  const { kernel, link, pass } = linked(t);
  link.set({ threshold: 0.6, transpose: true });
  kernel.update({ scene: { about: 2 }, settings: { threshold: 0.2 } });
  await pass();
  assert.deepEqual([link.settings.threshold.value, link.settings.transpose.value], [0.2, true]);
  assert.equal(kernel.last.intents[0].about, 1);
});

test("a drag holds the thumb, and stays with the label that it began on", async (t) => {
  const { kernel, link, pass } = linked(t);
  let store: Store;
  link.set({ show_intervals: false });
  t.after(
    scope(() => {
      store = createStore(link);
    }),
  );
  store.grabThreshold();
  kernel.update({ settings: { threshold: 0.1 } });
  await pass();
  assert.equal(link.settings.threshold.value, 0.5);
  kernel.update({ scene: { about: 2 }, settings: { threshold: 0.2 } });
  await pass();
  store.setThreshold(0.7);
  store.releaseThreshold(false);
  await pass(150);
  const { about, settings } = kernel.last.intents.at(-1);
  assert.deepEqual([about, settings, link.settings.threshold.value], [1, { threshold: 0.7 }, 0.2]);
});

test("a state whose scene was lost is not shown, and the scene is asked for", async (t) => {
  const { kernel, link, pass } = linked(t);
  kernel.update({ scene: {}, isSceneLost: true, settings: { threshold: 0.2 } });
  await pass(2000);
  assert.equal(link.settings.threshold.value, 0.5);
  assert.deepEqual([kernel.last.again, kernel.last.has._scene], [true, 1]);
  kernel.update({ scene: {} });
  await pass(60_000);
  assert.deepEqual([link.settings.threshold.value, kernel.batches.length], [0.2, 1]);
});

test("an older state, restored by the host, is not shown", async (t) => {
  const { kernel, link, pass } = linked(t);
  const old = { ...kernel.traits };
  kernel.update({ settings: { threshold: 0.2 } });
  await pass();
  kernel.traits = old;
  kernel.listeners.get("change:_state")({});
  await pass(2000);
  assert.deepEqual([link.settings.threshold.value, kernel.last.again], [0.2, true]);
});

test("without its answer a question is asked again, but a command is not", async (t) => {
  const { kernel, link, pass } = linked(t);
  const answers = Promise.all([link.ask({ ask: "merge" }), link.ask({ ask: "rows" }, 1)]);
  await pass();
  kernel.update({ done: 2 });
  await pass(1000);
  assert.deepEqual(
    kernel.last.intents.map(({ ask }) => ask),
    ["rows"],
  );
  kernel.reply(3, { client: "another browser", answer: "theirs" });
  kernel.reply(3, { answer: "ours" });
  assert.deepEqual(await answers, [null, "ours"]);
});

test("the host hears of changes and not of questions, and of nothing once closed", async (t) => {
  const { kernel, link, pass, close } = linked(t);
  link.ask({ ask: "rows" }, 1);
  link.set({ transpose: true });
  for (const done of [1, 2]) {
    await pass();
    kernel.update({ done });
    await pass();
    assert.equal(kernel.touches, done - 1);
  }
  close();
  await pass(60_000);
  assert.deepEqual([kernel.listeners.size, kernel.batches.length], [0, 1]);
});
