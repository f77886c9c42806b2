import { leastBy } from "../../numbers";
import { toWire } from "../../state/packing";
import { named } from "../../ui/controls";
import type { Child } from "../../ui/dom";
import { action, heading, type Menu, menu, withCaret } from "../../ui/popover";
import type { Context } from "../context";
import { classList } from "../features/classes";
import { scoredClasses, thresholded } from "./rule";
import { scoreAxis } from "./track";

/** How much of the slider a new band takes. */
const FIRST_WIDTH = 0.15;

const canBand = ({ scene }: Context) =>
  scene.value.slider?.rule === "binary" && !scene.value.multilabel;

export const hasRuleMenu = (store: Context) =>
  canBand(store) || scoredClasses(store).length > 0 || store.hasOwnThresholds.value;

/** A band that ends at the threshold, so that what is flagged stays the same. */
function openBand(store: Context) {
  const [high, { thresholds }] = [store.frame.value.threshold, store.stops.value];
  const { position } = scoreAxis(store).scale;
  const wanted = position(high) - FIRST_WIDTH;
  const nearest = thresholds[leastBy(thresholds, (each) => Math.abs(position(each) - wanted))];
  store.set({ threshold: [toWire(Math.min(nearest, high)), toWire(high)] });
}

const bandItems = (store: Context, own: Menu): Child => [
  action(
    own,
    "One threshold",
    () => store.set({ threshold: toWire(store.frame.value.threshold) }),
    () => !store.isBand.value,
  ),
  action(
    own,
    "A band to review",
    () => store.isBand.value || openBand(store),
    () => store.isBand.value,
  ),
];

function scoreItems(store: Context, own: Menu): Child {
  const choice = (label: Child, code: number | null) =>
    action(
      own,
      label,
      () => store.set({ pos_label: code }),
      () => code === thresholded(store),
    );
  const reset = () => {
    const codes = Object.keys(store.policy.value.thresholds);
    store.set({ thresholds: Object.fromEntries(codes.map((code) => [code, null])) });
  };
  return [
    store.hasOwnThresholds.value && action(own, "Reset every class’s threshold", reset),
    scoredClasses(store).length > 0 && [
      heading("Threshold on"),
      choice("Top score", null),
      heading("One class’s score"),
      classList(store, scoredClasses(store), (code) => choice(named(store.name(code)), code)),
    ],
  ];
}

export function ruleMenu(store: Context): Child {
  const kind = () => {
    if (store.isBand.value) return "band";
    if (store.hasOwnThresholds.value) return "per class";
    return thresholded(store) === null && !store.hasBackground.value && "top score";
  };
  const isRoomy = () => store.room.left.value > 500 && store.handledClass.value === null;
  const title = () => (isRoomy() && kind() ? `Rule: ${kind()}` : "Rule");
  return menu("Rule", withCaret(title), (own) =>
    (canBand(store) ? bandItems : scoreItems)(store, own),
  );
}
