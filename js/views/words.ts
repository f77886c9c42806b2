import type { Store } from "../state/store";

export const isPooled = (store: Store) => store.scene.value.multilabel?.opened === null;

/** What the cells count. Pooled labels count each row once for every label. */
export const unit = (store: Store) => (isPooled(store) ? "pair" : "row");

export const NORMALIZATIONS = { true: "% of actual", pred: "% of predicted", all: "% of all" };

export const OUTCOME_NAMES = {
  tp: "True positive",
  fn: "False negative",
  fp: "False positive",
  tn: "True negative",
};

export const OUTCOME_TITLES = {
  ...OUTCOME_NAMES,
  fn: `${OUTCOME_NAMES.fn} · Type II`,
  fp: `${OUTCOME_NAMES.fp} · Type I`,
};

export const OUTCOME_MEANINGS = {
  tp: "True positives, or hits",
  fn: "False negatives, or misses",
  fp: "False positives, or false alarms",
  tn: "True negatives, rightly left alone",
};
