import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Outbox } from "../state/outbox";
import { clock } from "./kernel";

function start(t: TestContext) {
  const sent: number[][] = [];
  const outbox = new Outbox(({ intents }) => sent.push(intents.map(({ number }) => number)));
  const set = (settings: object, about = 1) => outbox.add({ about, batch: 0, settings });
  return { outbox, sent, set, pass: clock(t) };
}

test("a drag leaves no backlog, and its end is sent unconfirmed", async (t) => {
  const { sent, set, pass } = start(t);
  for (let step = 1; step <= 50; step++) {
    set({ threshold: step / 100 });
    await pass(16);
  }
  assert.deepEqual(sent, [[1]]);
  await pass(150);
  assert.deepEqual(sent, [[1], [50]]);
});

test("only the same change to the same subject replaces another", async (t) => {
  const { outbox, sent, set, pass } = start(t);
  set({ threshold: 0.1 });
  set({ threshold: 0.2 }, 2);
  outbox.add({ about: 2, batch: 0, ask: "search" });
  set({ threshold: 0.3 }, 2);
  set({ threshold: 0.4 }, 2);
  set({ model_name: 1 }, 2);
  set({ model_name: 0 }, 2);
  await pass();
  assert.deepEqual(sent, [[1, 2, 3, 5, 6, 7]]);
});

test("a confirmation sends what waited, and the last one ends all traffic", async (t) => {
  const { outbox, sent, set, pass } = start(t);
  set({ threshold: 0.1 });
  await pass();
  set({ transpose: true });
  assert.equal(outbox.confirm(1).length, 1);
  assert.deepEqual(sent, [[1], [2]]);
  outbox.confirm(2);
  await pass(60_000);
  assert.deepEqual([sent.length, outbox.pending.value], [2, []]);
});

test("a lost batch is repeated ever more rarely, until the outbox is closed", async (t) => {
  const { outbox, sent, set, pass } = start(t);
  set({ threshold: 0.1 });
  const seconds = [];
  for (let second = 1; second <= 100; second++) {
    await pass(1000);
    if (sent.length > seconds.length + 1) seconds.push(second);
  }
  assert.deepEqual(seconds, [2, 6, 14, 30, 60, 90]);
  outbox.close();
  set({ threshold: 0.2 });
  await pass(60_000);
  assert.equal(sent.length, 7);
});
