// What Python sends, from cmwidget/_widget. A class is its code: its place in `names`.
// The two codes after the last class stand for abstained, or else the background, and for "other".

/** An array, to be read by `unpack`. */
export type Packed = string;
/** A number, or the text of one that JSON cannot hold. */
export type Num = number | string;
export type Cell = [actual: number, predicted: number];
export type Outcome = "tp" | "fp" | "fn" | "tn";
/** The settings that the data cannot tell, and that the user may have to be asked for. */
export type Undecided = "pos_label" | "weight_kind";
type AxisName = "linear" | "logit";

/** One threshold, or the two ends of a band. */
export type Level = Num | [low: Num, high: Num];

/** Where scores are cut. `thresholds` has the classes that have their own, by code. */
export interface Policy {
  threshold: Level;
  thresholds: Record<string, Num>;
}

export interface Settings {
  threshold: Level | null;
  /** A change names only the classes that it is for, and null takes a threshold away. */
  thresholds: Record<string, Num | null>;
  pinned_threshold: Level | null;
  labels: number[];
  focus_labels: number[] | null;
  pos_label: number | null;
  iou: number | null;
  weight_kind: "repeats" | "sampling" | null;
  selected_class: number | null;
  selected_cell: Cell | null;
  normalize: "true" | "pred" | "all" | null;
  transpose: boolean;
  theme: "auto" | "light" | "dark";
  score_axis: "auto" | AxisName;
  shown_metrics: string[];
  show_intervals: boolean;
  tab: string | null;
  slice_by: number | null;
  selected_slice: [column: number, slice: number] | null;
  model_name: number | null;
  compare_to: number | null;
  expanded_groups: number[];
  /** An own order or column by its name, or a column of the data by its place. */
  sort_rows_by: string | number;
  sort_rows_descending: boolean;
  row_filter: "suspects" | "reviewed" | "fixed" | "broke" | "flipped" | null;
  correct_labels: boolean;
  /** Only Python sets it. The stamp changes with every step. */
  corrections: { corrected: number; confirmed: number; canUndo: boolean; stamp: number } | null;
  /** Python numbers its searches. */
  slice_search: [metric: string, code: number | null, serial: number] | null;
  /** A past step, or null to follow the latest. */
  step: number | null;
  same_threshold: number[];
  /** A place in the state's `along`. */
  runs_by: number | null;
  runs_metric: string | null;
  every: string | null;
}

export interface Metric {
  name: string;
  title: string;
  /** Empty for a term that only formulas use. */
  sentence: string;
  formula: string;
  aliases: string[];
  perClass: boolean;
  better: "higher" | "lower" | null;
  isAmount: boolean;
  isShare: boolean;
  isBounded: boolean;
}

/** Metrics are by class and then by stop. */
export interface WireSeries {
  thresholds: Packed;
  metrics: Record<string, Packed>;
}

/** Counts are by cell and then by stop. */
export interface WireStops extends WireSeries {
  ties: Packed;
  actual: Packed;
  predicted: Packed;
  counts: Packed;
  costs: Packed | null;
  /** Where labels are pooled: each label's metrics at the same stops. */
  labels?: WireSeries;
  /** Set on the one table of a policy that has several thresholds. */
  policy?: Policy;
}

interface WireAxis {
  low: number;
  high: number;
  /** The bars of the rows that belong above the threshold, and then of the others. */
  bars: Packed;
}

export interface Slider {
  rule: "binary" | "class" | "top";
  negative: number | null;
  axes: { linear: WireAxis; logit?: WireAxis };
  opensOn: AxisName;
  /** Whether the cells of a predicted class follow from that class's own threshold alone. */
  areColumnsApart: boolean;
  /** What a row of each class costs if it abstains, where that is known beforehand. */
  abstaining: Packed | null;
}

interface Group {
  name: string;
  parent: number | null;
  codes: number[];
}

/** What the cells count. */
interface Unit {
  one: string;
  many: string;
  /** What they come in: "image" or "sentence". Empty for rows. */
  holder: string;
  /** Set where misses and false finds are against the background, and nothing abstains. */
  hasBackground: boolean;
  /** The overall metrics that matter most. */
  leading: string[];
}

export interface Scene {
  stamp: number;
  revision: number;
  /** What intents name: it changes with the meaning of a code, a place or the threshold. */
  about: number;
  /** Changes with the rows. */
  batch: number;
  /** The settings that this scene was made with, of those that only Python can apply. */
  basis: Pick<
    Settings,
    | "model_name"
    | "compare_to"
    | "expanded_groups"
    | "pos_label"
    | "weight_kind"
    | "iou"
    | "selected_slice"
  >;
  names: string[];
  nameRanks: Packed;
  /** The codes in the order that the model was built with. */
  originalOrder: Packed;
  notices: string[];
  positive: number | null;
  undecided: Undecided[];
  assumed: boolean;
  positiveChoices: Packed;
  zeroDivision: Num;
  weights: "whole" | "fractional" | null;
  isWhole: boolean;
  /** Whether these are counts as they were given, and the changed ones as they were then. */
  isEditable: boolean;
  editedCells: [actual: number, predicted: number, was: number][];
  isClustered: boolean;
  canReweight: boolean;
  /** The class mix that the rows are reweighted to, in words. */
  mix: string | null;
  hasRows: boolean;
  hasSuspects: boolean;
  canCorrect: boolean;
  /** How many rows have another truth than they were given. */
  corrected: number;
  canSearch: boolean;
  columns: string[];
  /** The places of those that the truth, the predictions and the scores came from. */
  repeatedColumns: number[];
  unit: Unit;
  /** Where found things have scores: of this model, and of the one that it is compared with. */
  meanAps: Num[];
  metrics: Metric[];
  costs: { named?: Record<Outcome, number | null>; review?: number | null; cells?: Packed } | null;
  slider: Slider | null;
  stops: WireStops;
  /** Set where the stops and bars hide rows' weights or amounts. A live view asks for all. */
  isThinned: boolean;
  models: string[];
  slice: string | null;
  /** The model and the slice in words, for whatever is saved. Empty for a lone, whole model. */
  subject: string;
  groups: Group[];
  /** Where rows have several labels: those, and whose table this is. Null stands for all pooled. */
  multilabel: { names: string[]; nameRanks: Packed; opened: number | null } | null;
}

/** Stops for thresholds that the scene has none for, and the model that it is compared with. */
export interface Exact {
  revision: number;
  stops: WireStops | null;
  rival: WireStops | null;
  rivalPolicy: Policy | null;
  /** The tables of the present and the pinned policy, where those have several thresholds. */
  policies: WireStops[];
  /** The last search: what it found, and its goal in words. */
  found: { policy: Policy; goal: string } | null;
  /** Each label's metrics, unless they are among the scene's stops. */
  labels: WireSeries | null;
  rivalLabels: WireSeries | null;
  stamp: number;
}

/** What changes with every gesture. */
export interface State {
  settings: Omit<Settings, "labels">;
  labels: {
    order: number[];
    sharedThreshold: Num | null;
    ownThresholds: Record<string, Num>;
  } | null;
  /** Why the threshold is where it is, while that is only a starting point. */
  openingNote: string | null;
  /** What the Runs tab can follow a metric along. */
  along: { name: string; kind: "steps" | "models" | "folds" | "time" }[];
  /** For each run, the step whose rows Python has. */
  latestSteps: (number | null)[];
  /** The models that could share the threshold, if any of them is on other rows. */
  canShare: number[];
  /** Why the model compared with is taken to be on other rows, if it is. */
  apart: string | null;
  /** Whether rows can be fixed or broken. */
  hasChanges: boolean;
  /** It changes with the limits that a threshold was found for. */
  goal: string | null;
  /** By browser, the number of its last intent that Python has applied. */
  done: Record<string, number>;
  /** Those of the other traits that this state goes with. */
  stamps: Record<"_scene" | "_exact" | "_order" | StepTrait, number>;
  stamp: number;
}

/** Some steps of one run. They lack counts where those would give away a row's weight. */
export interface StepBlock {
  run: number;
  steps: number[];
  /** Each with the threshold that it was counted at. */
  names: string[];
  series: WireStops | WireSeries;
}

/** From the oldest steps to the youngest. */
export type StepTrait = `_steps${0 | 1 | 2 | 3}`;

export interface Traits extends Record<StepTrait, { blocks: StepBlock[]; stamp: number }> {
  _scene: Scene;
  _exact: Exact;
  _order: { codes: number[]; stamp: number };
  _state: State;
}

/** What a page of rows needs for its labels to be corrected. */
export interface Review {
  /** Stands for the set of rows, in which `rows` are positions. */
  key: number;
  rows: number[];
  given: number[];
  suggested: number[];
  chosen: (number | null)[];
}

export interface FoundSlices extends Record<"values" | "low" | "high" | "whole" | "sizes", Num[]> {
  names: string[];
  /** Whether the sizes count only the rows of the metric's class. */
  isOfClass: boolean;
  note: string;
  isStale: boolean;
}

/** Some text, and whether it is in the actual span and in the predicted one. */
export type Piece = [text: string, isActual: boolean, isPredicted: boolean];

/** Of rows that stand for pixels, entities or boxes. */
interface Details {
  titles: string[];
  columns: string[][];
  /** The same in short, for each row. */
  captions: string[];
  /** How many there are of each kind of error, on every page. */
  kinds: string[];
  passages: Piece[][] | null;
}

export interface RowPage {
  review: Review | null;
  whyNotCorrect: string | null;
  suspects: { chances: Num[]; note: string } | null;
  total: number;
  start: number;
  size: number;
  index: string[];
  actual: number[];
  predicted: number[];
  /** What the other model, or the pinned threshold, predicts. */
  before: number[] | null;
  /** The predictions as they were given, where stray ones abstain. */
  answers: string[] | null;
  scores: string[] | null;
  weights: string[] | null;
  data: string[][];
  details: Details | null;
  images: { url?: string; error?: string }[] | null;
}

export interface SliceTable {
  count: number;
  places: number[];
  names: string[];
  sizes: number[];
  /** 1 or -1 where the first metric is above or below the whole's by more than chance. */
  differs: number[];
  columns: ({ metric: string } & Record<
    "values" | "low" | "high" | "gaps" | "whole" | "spread",
    Num[]
  >)[];
}

/** The lists are of the models that have the slice, whose places are in `places`. */
export interface Leaderboard {
  metric: string;
  code: number | null;
  places: number[];
  order: number[];
  sizes: Num[];
  columns: { metric: string; values: Num[] }[];
  low: Num[];
  high: Num[];
  likeBest: boolean[];
  /** Why the models cannot be tested against the best. */
  refusal: string;
}

/** A metric by period or by fold. */
export interface Points extends Record<"values" | "low" | "high" | "spread", Num[]> {
  metric: string;
  code: number | null;
  every: string | null;
  names: string[];
  whole: Num;
  /** Of this cell, or else of all. */
  cell: Cell | null;
  counts: Num[] | null;
  opened: number | null;
}

export interface ScoreReport {
  thresholds: Packed;
  series: Record<string, Packed>;
  figures: Record<string, Num>;
  aucInterval: Num[] | null;
  /** By axis: the mean score of each bin, and then the share that came true. */
  calibration: Partial<Record<AxisName, Packed>> | null;
  note?: string;
}

/** The answer to each question, from cmwidget/_widget/features. A command has none. */
export interface Answers {
  rows: RowPage;
  along: { stops: WireStops };
  slices: SliceTable;
  found_slices: { serial: number; done: number; found: FoundSlices | null };
  correct: null;
  undo_correction: null;
  /** By metric: with the labels as given, and as corrected. */
  corrections_effect: Record<string, Num[]>;
  corrections_csv: string;
  curves: ScoreReport[];
  search: null;
  search_band: null;
  search_each: null;
  /** With weights, the numbers of rows are given beside their sums. */
  changes: { fixed: number; broke: number; p: number; fixedRows: number; brokeRows: number };
  code: { view: string; ship: string | null; sql: string | null };
  /** By metric: both models' values, and the change with its bounds. */
  differences: Record<string, { values: Num[]; change: Num[]; p: Num }>;
  leaderboard: Leaderboard;
  following: { run: number; stops: WireStops | null }[];
  goal: { limits: string; runs: ({ state: "holds" | "near" | "fails"; figures: string } | null)[] };
  points: Points;
  open_point: null;
  steps: StepBlock[];
  set_cost: null;
  set_count: null;
  set_share: null;
  /** Each class's share of all rows. */
  shares: Record<"now" | "observed", Packed>;
  merge: null;
  order_clustered: null;
  open_group: null;
  open_label: null;
  reset_label: null;
  order_labels: null;
  stops: { stops: WireStops; axes: Slider["axes"]; pinned: WireStops | null };
  optima: {
    marks: { metric: string; threshold: Num }[];
    stops: WireStops | null;
    isExact: boolean;
  };
  intervals: Record<string, Packed>;
  label_intervals: Record<string, Packed>;
  clusters: { order: Packed; families: { codes: number[]; errors: number }[] };
  mix_ups: { rows: Record<string, Num>; pairs: [missed: number, instead: number, count: number][] };
}

/** A limit is by side and metric, and for a band it may be by class as well. */
export interface Goal {
  metric: string;
  limits: Partial<Record<"at_least" | "at_most", Record<string, number | Record<string, number>>>>;
  confident: boolean;
}

/** Of the questions and commands that take any. */
export interface Arguments {
  along: { code: number | null; fixed: Policy };
  rows: { page: number; size: number; stamp?: number };
  found_slices: { serial: number; turn: number };
  correct: { key: number; row: number; code: number | null };
  corrections_effect: { metrics: string[] };
  slices: { column: number; metrics: string[]; code: number | null };
  curves: { code: number | null; interval?: boolean };
  search: Goal;
  search_band: Goal;
  search_each: Goal;
  set_count: { cell: Cell | null; count: number };
  set_cost: { outcome: Outcome | "abstained" | Cell | null; cost: number | null };
  /** Without a class, all get equal shares. Without a share, they are as observed. */
  set_share: { code: number | null; share: number | null };
  leaderboard: { metric: string | null };
  goal: { goal?: string | null };
  points: { by: number; metric: string | null };
  open_point: { name: string | null };
  merge: { codes: number[]; name: string | null };
  open_group: { group: number; open: boolean };
  open_label: { code: number | null };
  reset_label: { code: number };
  order_labels: { codes: number[] };
}

export interface Question<Name extends keyof Answers = keyof Answers> {
  ask: Name;
  settings?: Partial<Settings>;
  with?: Name extends keyof Arguments ? Arguments[Name] : never;
}

/** A question or a command, or without `ask` a change of settings. */
export interface Intent extends Partial<Question> {
  number: number;
  about: number;
  batch: number;
  /** For a question: the scene that it is about. */
  revision?: number;
}

export interface Batch {
  client: string;
  intents: Intent[];
  /** Set on a repeat, which asks for whatever `has` lacks. */
  again: boolean;
  has: Record<string, number>;
}

export interface Reply {
  client?: string;
  number?: number;
  answer?: unknown;
  error?: string;
  /** Word of long work. It answers no question. */
  news?: string;
}

/** The part of anywidget's model that is used, so that an exported page can stand in for it. */
export interface Host {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
  save_changes(): void;
  on(event: string, callback: (reply: Reply) => void): void;
  off(event: string, callback: (reply: Reply) => void): void;
  send(batch: Batch): void;
  isPage?: boolean;
}
