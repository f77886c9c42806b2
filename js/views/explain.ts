import { leastBy } from "../numbers";
import { onDispose } from "../scope";
import { type Emphasis, OUTCOMES, outcomeOf, type Store } from "../state/store";
import { named } from "../ui/controls";
import { type Attributes, type Child, div, h } from "../ui/dom";
import * as format from "../ui/format";
import type { Cell, Metric, Outcome } from "../wire";
import type { Context } from "./context";
import { costFormula, countsIn, inNumbers, inSentence, inSymbols } from "./formula";
import { write } from "./values";

function emphasisFor(store: Store, metric: Metric, code: number): Emphasis {
  const [leading, ...others] = countsIn(store, metric);
  const size = store.size.value;
  const uses = (names: string[], cell: Cell) =>
    names.some((name) => {
      if (metric.perClass)
        return !OUTCOMES.includes(name as Outcome) || name === outcomeOf(cell, code);
      if (name === "correct" || name === "tp") return cell[0] === cell[1];
      return name === "covered" ? cell[1] !== size : name !== "abstained" || cell[1] === size;
    });
  const isRatio = metric.isShare || metric.isAmount || metric.name === "f1";
  return (cell) =>
    uses(leading, cell)
      ? isRatio && !["n", "cost"].includes(metric.name)
        ? 2
        : 1
      : Number(uses(others.flat(), cell));
}

function undefinedNote(store: Store, metric: Metric, code: number): string {
  const frame = store.frame.value;
  if (Number.isNaN(frame.value(metric.name, code))) {
    const hasCounts = metric.formula && !Number.isNaN(frame.value("n"));
    return hasCounts ? "Undefined here, since it would divide 0 by 0." : "Undefined here.";
  }
  const averaged = /^(?:macro|weighted)_(.+)/.exec(metric.name)?.[1];
  const lacking = store.order.value.filter(
    (own) =>
      averaged &&
      Number.isNaN(frame.value(averaged, own)) &&
      frame.value("support", own) + frame.value("flagged", own) > 0,
  );
  const counted = Number(store.scene.value.zeroDivision);
  const fate = Number.isNaN(counted) ? "skipped" : `counted as ${counted}`;
  return lacking.length
    ? `Undefined for ${format.plural(lacking.length, "class", "classes")}, and there ${fate}.`
    : "";
}

/** Why a high accuracy may mean little. */
function baselineNote(store: Store): Child {
  const frame = store.frame.value;
  const baseline = frame.value("baseline_accuracy");
  const commonest = leastBy(
    [...store.scene.value.names.keys()],
    (_, code) => -frame.value("support", code),
  );
  return (
    baseline > 0 &&
    div(
      "",
      "Always saying ",
      named(store.name(commonest)),
      ` would score ${format.rate(baseline)}.`,
    )
  );
}

function explanation(store: Store, metric: Metric, code: number | null): Child {
  const own = code ?? 0;
  const hasValue = code !== null || !metric.perClass;
  const formula = metric.name === "cost" ? costFormula(store) : metric.formula;
  const steps = [inSentence(metric), inSymbols(store, formula)];
  const isOtherClass = code !== null && store.positive.value === 1 - code;
  if (hasValue) {
    steps.push(
      inNumbers(store, metric, formula, code ?? store.scene.value.positive ?? 0),
      write(metric)(store.frame.value.value(metric.name, own)),
    );
  }
  const bounds = hasValue && store.interval(metric.name, own);
  return [
    div("", h("b", {}, metric.title), code !== null && [" of ", named(store.name(code))]),
    div("", metric.sentence),
    div("cmw-formula", steps.filter(Boolean).join(" = ")),
    metric.name === "accuracy" && baselineNote(store),
    isOtherClass &&
      div(
        "",
        "Here ",
        named(store.name(code)),
        " is taken as the positive class, so TP and TN, and FP and FN, trade places.",
      ),
    bounds && div("", `95% interval: ${bounds.map(format.rate).join(" to ")}`),
    hasValue && div("", undefinedNote(store, metric, own)),
    metric.aliases.length > 0 &&
      div(
        "cmw-note",
        `Also called ${metric.aliases.filter((name) => !name.includes("_")).join(", ")}.`,
      ),
  ];
}

/** Listeners that show a tip and light cells while an element is pointed at or has the focus. */
export function pointing(
  store: Context,
  content: (() => Child) | null,
  emphasis: () => Emphasis | null,
): Attributes {
  let isPointed = false;
  const leave = () => {
    if (!isPointed) return;
    isPointed = false;
    store.tip.hide();
    store.emphasis.value = null;
  };
  const enter = ({ currentTarget }: Event) => {
    const menu = (currentTarget as Element)
      .closest(".cmw")
      ?.querySelector(".cmw-menu:popover-open");
    if (store.link.isDragging || (menu && !menu.contains(currentTarget as Element))) return;
    isPointed = true;
    if (content) store.tip.show((currentTarget as Element).getBoundingClientRect(), content);
    store.emphasis.value = emphasis();
  };
  onDispose(leave);
  return { onpointerenter: enter, onfocus: enter, onpointerleave: leave, onblur: leave };
}

/** `code` is null for an overall metric, and for a per-class one in general. */
export const explaining = (store: Context, metric: Metric, code: number | null) =>
  pointing(
    store,
    () => explanation(store, metric, code),
    () => (code === null && metric.perClass ? null : emphasisFor(store, metric, code ?? 0)),
  );
