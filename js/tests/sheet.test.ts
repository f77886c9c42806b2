import assert from "node:assert/strict";
import { test } from "node:test";
import { Cells, CORRECT, Lines, Sheet, Tally, WRONG } from "../state/sheet";
import { stops } from "./tables";

function sheetAt(threshold: number, { focus = null, normalize = null, pin = null } = {}) {
  const cells = new Cells(new Lines(3, [2, 0, 1], focus, true), [stops]);
  const tally = (at: number) => new Tally(cells, cells.targets[0], stops.at(at));
  return new Sheet(tally(threshold), pin === null ? null : tally(pin), normalize);
}

/** A row of text for each row of the matrix. */
function drawn(sheet: Sheet) {
  const { actual, predicted } = sheet.now.cells.lines;
  return actual.map((_, row) => predicted.map((_, column) => sheet.value(row, column)).join(" "));
}

test("cells follow the order, with abstained last", () => {
  assert.deepEqual(drawn(sheetAt(0.5)), ["6 0 1 0", "0 4 1 3", "0 0 5 0"]);
  assert.equal(sheetAt(0.5).count([0, 3]), 3);
});

test("classes out of focus add up as other", () => {
  assert.deepEqual(drawn(sheetAt(0.5, { focus: [0] })), ["4 1 3", "0 12 0"]);
});

test("shares are of the row, the column or all rows", () => {
  const shares = ["true", "pred", "all"].map((normalize) =>
    sheetAt(0.5, { normalize }).value(1, 2),
  );
  assert.deepEqual(shares, [1 / 8, 1 / 7, 1 / 20]);
});

test("against a pin, fewer errors are good and fewer hits are bad", () => {
  const sheet = sheetAt(0.5, { pin: 0 });
  assert.deepEqual(drawn(sheet), ["2 0 -2 0", "0 -2 -1 3", "0 0 0 0"]);
  const kind = (row: number, column: number) => sheet.kinds[sheet.now.cells.find(row, column)];
  assert.deepEqual([kind(0, 0), kind(0, 2), kind(1, 1)], [CORRECT, CORRECT, WRONG]);
});
