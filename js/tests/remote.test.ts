import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { signal } from "@preact/signals-core";
import { scope } from "../scope";
import { NO_ANSWER, PATIENCE_MS, type Remote, remote } from "../state/remote";
import { linked } from "./kernel";

async function asking(t: TestContext) {
  const { kernel, link, pass } = linked(t);
  const page = signal(0);
  let rows: Remote<unknown>;
  t.after(
    scope(() => {
      rows = remote(link, () => ({ ask: "rows", with: { page: page.value } }));
    }),
  );
  await pass();
  const answer = async (reply: object) => {
    const { number } = kernel.last.intents[0];
    kernel.reply(number, reply);
    kernel.update({ done: number });
    await pass();
  };
  return { kernel, pass, page, rows, answer };
}

test("one question is under way at a time, and the next is the latest", async (t) => {
  const { kernel, page, rows, answer } = await asking(t);
  for (const each of [1, 2, 3]) page.value = each;
  await answer({ answer: "first" });
  assert.deepEqual([rows.answer.value, rows.isCurrent.value], ["first", false]);
  await answer({ answer: "fourth" });
  assert.deepEqual([rows.answer.value, rows.isCurrent.value], ["fourth", true]);
  assert.deepEqual(
    kernel.batches.map(({ intents }) => intents[0].with.page),
    [0, 3],
  );
});

test("an answer goes with its scene, as the cost mark does with the costs", async (t) => {
  const { kernel, pass, rows, answer } = await asking(t);
  await answer({ answer: "old" });
  kernel.update({ scene: {} });
  await pass();
  assert.deepEqual([rows.answer.value, kernel.last.intents[0].revision], [undefined, 2]);
  await answer({ answer: "new" });
  assert.equal(rows.answer.value, "new");
});

test("a late answer is said to be late, and an error is shown and not retried", async (t) => {
  const { kernel, pass, rows, answer } = await asking(t);
  assert.equal(rows.trouble.value, "");
  await pass(PATIENCE_MS);
  assert.equal(rows.trouble.value, NO_ANSWER);
  await answer({ error: "No rows." });
  await pass(60_000);
  assert.deepEqual([rows.trouble.value, kernel.batches.length], ["No rows.", 1]);
});
