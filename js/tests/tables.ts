import { Stops } from "../state/stops";
import { pack } from "./kernel";

/** Three classes at three thresholds. At the last, everything abstains but one cell. */
export const stops = Stops.of({
  thresholds: pack([0, 0.5, Number.POSITIVE_INFINITY]),
  ties: pack([0, 0, 0]),
  actual: pack([0, 0, 1, 2, 2, 0]),
  predicted: pack([0, 1, 1, 1, 2, 3]),
  counts: pack([6, 4, 0, 2, 1, 0, 5, 5, 5, 3, 1, 0, 4, 6, 0, 0, 3, 8]),
  costs: null,
  metrics: { accuracy: pack([0.75, 0.7, 0.4]), recall: pack([1, 2, 3, 4, 5, 6, 7, 8, 9]) },
});
