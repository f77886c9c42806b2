// What the view says of corrections, and the switch that starts them.

import { computed, type ReadonlySignal } from "@preact/signals-core";
import { command } from "../../state/command";
import { overdue, remote } from "../../state/remote";
import { button, link } from "../../ui/controls";
import { type Child, div, h, show, span, when } from "../../ui/dom";
import * as format from "../../ui/format";
import type { RowPage } from "../../wire";
import type { Context } from "../context";
import { headlineMetrics } from "../headline";
import { download } from "../menus/save";

const FLATTERS = "Correcting only the model’s errors flatters it.";
const KEYS = "On a row: A accepts, K keeps, C or a digit picks, U undoes.";
const TURNING = "Keys wait until the next rows are here.";

export const isCorrecting = ({ settings, scene, hasPython }: Context) =>
  hasPython &&
  scene.value.canCorrect &&
  (settings.correct_labels.value || /suspects|reviewed/.test(settings.row_filter.value ?? ""));

/** Under the rows: what the corrections have done, with the ways to undo and to keep them. */
export function correctionsBar(
  store: Context,
  rows: ReadonlySignal<RowPage | undefined>,
  undo: () => void,
  isTurning: () => boolean,
): Child {
  const { corrections } = store.settings;
  const metrics = computed(() =>
    headlineMetrics(store).slice(0, store.scene.value.positive === null ? 1 : 2),
  );
  const effect = remote(store.link, () =>
    corrections.value?.corrected
      ? {
          ask: "corrections_effect",
          settings: store.atThreshold(),
          with: { metrics: metrics.value.map(({ name }) => name) },
        }
      : null,
  );
  let last = effect.answer.peek();
  const figures = () => {
    last = effect.answer.value ?? last;
    const texts = metrics.value.map(({ name, title }) => {
      const both = last?.[name]?.map((value) => format.rate(Number(value)));
      return both ? `${title} ${both.join(" → ")}` : "";
    });
    return corrections.value?.corrected ? texts.filter(Boolean).join(" · ") : "";
  };
  const isLate = overdue(() => store.link.commands.value.length > 0);
  const tally = () => {
    const { corrected = 0, confirmed = 0 } = corrections.value ?? {};
    const waiting = isLate.value ? `, ${store.link.commands.value.length} waiting` : "";
    return `${format.count(corrected)} corrected, ${format.count(confirmed)} confirmed${waiting}`;
  };
  const save = () =>
    command(store, { ask: "corrections_csv" }, (text) =>
      download(new Blob([text], { type: "text/csv" }), "corrections.csv"),
    );
  const hasSteps = () => corrections.value?.canUndo || store.link.commands.value.length > 0;
  const bar = () => [
    div(
      "cmw-line",
      span("cmw-clip", tally),
      link("Undo", undo, { "aria-disabled": () => !hasSteps() }),
      link("Save CSV", save),
    ),
    h("b", { class: "cmw-clip", role: "status" }, figures),
    div("cmw-note", () => (corrections.value?.corrected ? FLATTERS : "")),
    div("cmw-note", () => (isTurning() ? TURNING : KEYS)),
  ];
  const why = computed(() => rows.value?.whyNotCorrect);
  return when(
    () => isCorrecting(store),
    () =>
      div(
        "cmw-corrections",
        show(() => (why.value ? div("cmw-note", why.value) : bar())),
      ),
  );
}

export function correctingSwitch(store: Context): Child {
  const isOn = () => isCorrecting(store);
  const toggle = () => {
    const isItsOwn = /suspects|reviewed/.test(store.settings.row_filter.value ?? "");
    store.set({ correct_labels: !isOn(), ...(isItsOwn && { row_filter: null }) });
  };
  return when(
    () => store.hasPython && store.scene.value.canCorrect,
    () => link(() => (isOn() ? "Done" : "Correct labels"), toggle),
  );
}

/** Among the filters, since every figure is of the corrected labels. */
export function correctionsChip(store: Context): Child {
  const { corrected } = store.scene.value;
  if (!corrected) return null;
  const text = span("cmw-clip", `${format.plural(corrected, "label")} corrected`);
  const attributes = { class: "cmw-filter cmw-corrected", title: FLATTERS };
  return store.hasPython && store.settings.corrections.peek()
    ? button(text, () => store.set({ tab: "rows", row_filter: "reviewed" }), attributes)
    : h("span", attributes, text);
}
