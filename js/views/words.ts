import type { Store } from "../state/store";
import { plural } from "../ui/format";

export const isPooled = (store: Store) => store.scene.value.multilabel?.opened === null;

/** What the cells count. Pooled labels count each row once for every label. */
export const unit = (store: Store) => (isPooled(store) ? "pair" : store.scene.value.unit.one);
export const units = (store: Store) => (isPooled(store) ? "pairs" : store.scene.value.unit.many);
export const counted = (store: Store, amount: number) => plural(amount, unit(store), units(store));

export const arePixels = ({ scene }: Store) => scene.value.unit.one === "pixel";

/** What a row's index is the index of. */
export const holderTitle = ({ scene }: Store) =>
  scene.value.unit.holder.replace(/./, (first) => first.toUpperCase()) || "Index";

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
