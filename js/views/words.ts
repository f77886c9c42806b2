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
