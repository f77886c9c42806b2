import { signal } from "@preact/signals-core";
import { clamp } from "../../numbers";
import { worstFirst } from "../../state/ranking";
import type { Store } from "../../state/store";
import { named } from "../../ui/controls";
import { type Attributes, h, span } from "../../ui/dom";
import { dragging } from "../../ui/drag";
import type { Metric } from "../../wire";
import type { Context } from "../context";
import { explaining } from "../explain";
import { groupsOf, toggleGroup } from "../features/classes";
import { valueText } from "../values";

/** Moves a class by some lines. Classes out of focus keep their places. */
export function moveClass(store: Store, code: number, steps: number): number {
  const shown = store.lines.value.actual.filter((each) => each < store.size.value);
  const from = shown.indexOf(code);
  const to = clamp(from + steps, 0, shown.length - 1);
  if (from < 0 || from === to) return 0;
  const labels = store.order.value.filter((each) => each !== code);
  labels.splice(labels.indexOf(shown[to]) + Number(to > from), 0, code);
  store.set({ labels });
  return to - from;
}

/** `above` is the class named before this one. A group closes from wherever a run of it starts. */
function groupMarks(store: Store, code: number, above = -1) {
  const { closed, open } = groupsOf(store, code);
  const mark = (group: number, style: string, verb: string, isNamed = false) => {
    const { name } = store.scene.value.groups[group];
    const onpointerdown = (event: Event) => event.stopPropagation();
    const title = `${verb} ${name} (${verb === "Expand" ? "+" : "−"})`;
    return h(
      "span",
      { class: style, title, onpointerdown, onclick: () => toggleGroup(store, group) },
      span("cmw-caret"),
      isNamed && span("cmw-clip", named(name)),
    );
  };
  const going = groupsOf(store, above).open;
  const starting = open.filter((group) => !going.includes(group));
  return {
    isMember: open.length > 0,
    marks:
      store.hasPython &&
      span(
        "cmw-groups",
        starting.map((group) => mark(group, "cmw-group", "Collapse", group === starting.at(-1))),
        closed >= 0 && mark(closed, "cmw-group cmw-closed", "Expand"),
      ),
  };
}

/** Where the dragged class would land, for all headers of one grid. */
export const dropTarget = () => signal<{ code: number; isAfter: boolean } | null>(null);

/** A class's name: click it to select the class, or drag it to move it. */
export function classHeader(
  store: Store,
  code: number,
  isRow: boolean,
  pitch: () => number,
  drop: ReturnType<typeof dropTarget>,
  more: Attributes,
  above?: number,
): HTMLElement {
  const isClass = code < store.size.value;
  const { marks, isMember } =
    isRow && store.scene.value.groups.length
      ? groupMarks(store, code, above)
      : { marks: null, isMember: false };
  let steps = 0;
  const onpointerdown = dragging({
    slack: 4,
    move(_, dx, dy) {
      const { actual, of, classCount } = store.lines.value;
      const last = actual.findLastIndex((each) => each < classCount);
      steps = clamp(Math.round((isRow ? dy : dx) / pitch()), -of[code], last - of[code]);
      header.style.translate = isRow ? `0 ${dy}px` : `${dx}px`;
      header.classList.add("cmw-held");
      drop.value = steps ? { code: actual[of[code] + steps], isAfter: steps > 0 } : null;
    },
    end(_, outcome) {
      header.style.translate = "";
      header.classList.remove("cmw-held");
      drop.value = null;
      if (outcome === "click") store.select(code);
      else if (outcome === "drag") moveClass(store, code, steps);
    },
  });
  const header = h(
    "div",
    {
      role: isRow ? "rowheader" : "columnheader",
      class: `cmw-name${isClass ? "" : " cmw-unclassed"}${isMember ? " cmw-member" : ""}`,
      title: store.name(code),
      "aria-selected": () => store.settings.selected_class.value === code,
      "data-drop": () => drop.value?.code === code && (drop.value.isAfter ? "after" : "before"),
      onpointerdown: isClass && onpointerdown,
      ...more,
    },
    marks,
    span("cmw-clip", named(store.name(code))),
    code === store.scene.value.positive &&
      h("span", { role: "img", "aria-label": "positive class", class: "cmw-plus" }),
  );
  return header;
}

export function metricHeader(store: Context, metric: Metric) {
  const onclick = () => store.set({ labels: worstFirst(store, metric) });
  return h(
    "div",
    {
      role: "columnheader",
      class: "cmw-metric-name cmw-clip",
      onclick,
      ...explaining(store, metric, store.positive.value),
    },
    metric.title,
  );
}

export function metricCell(store: Context, metric: Metric, code: number) {
  const attributes = { role: "gridcell", class: "cmw-metric", "data-metric": metric.name };
  if (code >= store.size.value) return h("div", attributes);
  return h(
    "div",
    { ...attributes, ...explaining(store, metric, code) },
    span("cmw-value", () => valueText(store, metric, code)),
  );
}
