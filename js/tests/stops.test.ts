import assert from "node:assert/strict";
import { test } from "node:test";
import { stops } from "./tables";

test("a frame reads a metric by class and then by stop", () => {
  const frame = stops.at(0.5);
  assert.deepEqual([frame.value("accuracy"), frame.value("recall", 2)], [0.7, 8]);
});

test("an unknown metric is NaN, whatever its name", () => {
  for (const name of ["f1", "constructor"]) assert.equal(stops.at(0).value(name), Number.NaN);
});

test("only an exact threshold has a frame, but any has a nearest one", () => {
  assert.equal(stops.at(0.5000001), undefined);
  const wanted = [-1, 0.3, 1e9, Number.POSITIVE_INFINITY];
  assert.deepEqual(
    wanted.map((threshold) => stops.nearest(threshold).stop),
    [0, 1, 1, 2],
  );
});
