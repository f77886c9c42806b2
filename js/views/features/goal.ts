// Whether the limits that a threshold was found for hold on the runs that share it.

import { computed } from "@preact/signals-core";
import { remote } from "../../state/remote";
import { link, named, strong } from "../../ui/controls";
import { type Child, div, h, show, when } from "../../ui/dom";
import type { Context } from "../context";

const WORDS = { holds: "holds", near: "is narrowly missed", fails: "is missed" };

const isShared = (store: Context) =>
  store.link.state.value.goal !== null && store.settings.same_threshold.value.length > 0;

function verdicts(store: Context) {
  const { same_threshold } = store.settings;
  const asked = remote(store.link, () => ({
    ask: "goal",
    settings: { ...store.atThreshold(), same_threshold: same_threshold.value },
    with: { goal: store.link.state.value.goal },
  }));
  const list = () =>
    same_threshold.value.flatMap((run) => {
      const verdict = asked.answer.value?.runs[run];
      return verdict ? [{ ...verdict, run, name: store.scene.value.models[run] }] : [];
    });
  return { ...asked, list };
}

const tone = (state: string) => (state === "holds" ? "better" : "worse");

export const goalLines = (store: Context): Child =>
  when(
    () => isShared(store),
    () => {
      const { answer, isCurrent, list } = verdicts(store);
      const lines = () => [
        div("", "Goal: ", strong(answer.value?.limits ?? "")),
        list().map(({ state, figures, name }) =>
          h(
            "div",
            {
              "data-tone": tone(state),
              title:
                state === "near" ? `${figures}. The goal is inside the 95% interval.` : figures,
            },
            `${{ holds: "Holds", near: "Near miss", fails: "Missed" }[state]} on `,
            strong(name),
            ": ",
            named(figures),
          ),
        ),
      ];
      // Its height follows only the goal, so that a drag moves nothing.
      const each = () => (answer.value?.limits.includes(" and ") ? 2 : 1);
      const style = () =>
        `height:${18 * Math.min((store.settings.same_threshold.value.length + 1) * each(), 8) + 10}px`;
      return h(
        "div",
        { class: "cmw-goal", style, "aria-busy": () => !isCurrent.value },
        show(lines),
      );
    },
  );

/** The worst verdict among the runs, which leads to all of them. */
export const goalLink = (store: Context): Child =>
  when(
    () => isShared(store) && store.settings.tab.value !== "runs" && !store.steps.isPast.value,
    () => {
      const { isCurrent, list } = verdicts(store);
      const worst = computed(() => {
        const others = list().filter(
          ({ run, state }) => run !== store.steps.run.value || state !== "holds",
        );
        return ["fails", "near", "holds"].flatMap((each) =>
          others.filter(({ state }) => state === each),
        );
      });
      const open = () => {
        const runs_by = store.link.state.value.along.findIndex(({ kind }) => kind === "models");
        store.set({ tab: "runs", runs_by });
      };
      return show(() => {
        const [first, ...others] = worst.value;
        if (!first) return null;
        const where =
          first.state === "holds" && others.length ? "the other runs" : first.name.slice(0, 30);
        return link([`The goal ${WORDS[first.state]} on `, named(where)], open, {
          "data-tone": tone(first.state),
          "aria-busy": () => !isCurrent.value,
          title: first.figures,
        });
      });
    },
  );
