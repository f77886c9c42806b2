// Correcting labels among the rows. Every step is an intent, so none is lost to a busy kernel.

import { computed, type Signal, signal, untracked } from "@preact/signals-core";
import { put, watch } from "../../scope";
import { command } from "../../state/command";
import type { Remote } from "../../state/remote";
import { button, named } from "../../ui/controls";
import { type Attributes, type Child, div, h, show, span } from "../../ui/dom";
import { menu, withCaret } from "../../ui/popover";
import type { Review, RowPage } from "../../wire";
import type { Context } from "../context";
import { classList, digitOf } from "./class-picker";
import { correctionsBar } from "./corrections-bar";

/** A column with a value of this length is shown in full, for the row that has the focus. */
const LONG_TEXT = 40;

/** What a list or a gallery adds to each of its rows. */
export interface Corrector {
  /** For the row's own element, which takes the keys. */
  attributes(row: number): Attributes;
  given(row: number): Child;
  suggested(row: number): Child;
  other(row: number): Child;
}

/** The page to draw, and its controls. While labels are corrected, it is redrawn only if it must be. */
export function correcting(store: Context, rows: Remote<RowPage>, page: Signal<number>) {
  let [last, lastIn]: [RowPage | undefined, string] = [undefined, ""];
  // Each correction makes a new scene, which the last page outlives.
  const latest = computed(() => {
    const { about, batch } = store.scene.value;
    const hasFailed = rows.isCurrent.value && rows.trouble.value;
    const isKept = last?.review && !hasFailed && lastIn === `${about} ${batch}`;
    last = rows.answer.value ?? (isKept ? last : undefined);
    lastIn = `${about} ${batch}`;
    return last;
  });
  const outline = (own?: RowPage) =>
    own?.review && JSON.stringify({ ...own, actual: 0, review: { ...own.review, chosen: 0 } });
  let drawn: RowPage | undefined;
  const steady = computed(() => {
    const next = latest.value;
    if (!next?.review || outline(next) !== outline(drawn)) drawn = next;
    return drawn;
  });

  const isFresh = computed(() => rows.isCurrent.value && rows.answer.value !== undefined);
  const isSettled = computed(() => isFresh.value && !store.link.commands.value.length);
  // What was chosen here, until a page from Python has it.
  const made = signal(new Map<number, number | null>());
  watch(() => {
    if (isSettled.value && made.peek().size) made.value = new Map();
  });
  const chosen = (row: number) => {
    const review = latest.value?.review;
    const own = review && made.value.get(review.rows[row]);
    return own === undefined ? (review?.chosen[row] ?? null) : own;
  };

  const box = div("cmw-contents");
  const rowElements = () => [...box.querySelectorAll<HTMLElement>("[data-row]")];
  /** The row to focus once there are other rows. Keys wait until then. */
  const awaited = signal<number | null>(null);
  /** Where each step was made, and the row to go back to once its step is undone. */
  const steps: [page: number, key: string][] = [];
  let undone: string | undefined;
  /** It also ends the wait, once nothing more is to come. */
  const goBack = () => {
    const element = rowElements().find((each) => each.dataset.key === undone);
    element?.focus();
    if (element || isSettled.peek()) [undone, awaited.value] = [undefined, null];
  };
  const undo = () => {
    command(store, { ask: "undo_correction" });
    const step = steps.pop();
    if (!step) return;
    [page.value, undone, awaited.value] = [...step, 0];
    goBack();
  };
  const focused = signal(0);
  const turn = (pages: number, row: number) => {
    const { start, size, total } = latest.value as RowPage;
    if (start + pages * size < 0 || start + pages * size >= total) return;
    awaited.value = row;
    page.value = start / size + pages;
  };
  const move = (to: number) => {
    const elements = rowElements();
    if (elements[to]) elements[to].focus();
    else turn(Math.sign(to), to < 0 ? -1 : 0);
  };
  watch(() => {
    const own = isFresh.value && rows.answer.value;
    // The list may have opened on the first row that is yet to be reviewed.
    if (own && page.peek() < 0) page.value = own.start / own.size;
    // After the rows are drawn.
    if (isSettled.value) queueMicrotask(() => isSettled.value && goBack());
  });

  function corrector(review: Review): Corrector {
    /** Of two classes, the other one is offered also where the model agrees with the label. */
    const offered = (row: number) =>
      store.size.value === 2 ? 1 - review.given[row] : review.suggested[row];
    const choose = (row: number, code: number | null) => {
      const { start, size } = latest.value as RowPage;
      if (code !== chosen(row)) steps.push([start / size, `row-${review.rows[row]}`]);
      made.value = new Map(made.value).set(review.rows[row], code);
      command(store, { ask: "correct", with: { key: review.key, row: review.rows[row], code } });
    };
    const chooseAndGoOn = (row: number, code: number) => {
      const stays = store.settings.row_filter.value === "suspects" || code === review.given[row];
      choose(row, code);
      if (stays || row + 1 < review.rows.length) move(row + 1);
      else awaited.value = row;
    };
    const option = (row: number, code: number, kind: string, title: string) =>
      button(
        span("cmw-clip", named(store.name(code))),
        () => choose(row, chosen(row) === code ? null : code),
        {
          class: `cmw-label-choice cmw-${kind}`,
          title: `${title} ${store.name(code)}`,
          tabindex: -1,
          "aria-pressed": () => chosen(row) === code,
          "data-struck": () => (chosen(row) ?? code) !== code,
        },
      );
    const keyed = (row: number) => (event: KeyboardEvent) => {
      const key = event.key.toLowerCase();
      const isChord = event.ctrlKey || event.metaKey || event.altKey;
      const element = event.currentTarget as HTMLElement;
      const isInMenu =
        (event.target as Element).closest(".cmw-menu") ?? element.querySelector(":popover-open");
      if (isInMenu || (isChord && key !== "z")) return;
      const across = rowElements().filter((each) => each.offsetTop === element.offsetTop).length;
      const sideways: Record<string, number> = across > 1 ? { arrowleft: -1, arrowright: 1 } : {};
      const step = { arrowup: -across, arrowdown: across }[key] ?? sideways[key];
      const code =
        { a: review.suggested[row], k: review.given[row] }[key] ??
        store.order.value.find((each) => digitOf(store, each) === key);
      if (key === "u" || key === "z") undo();
      else if (step) awaited.value === null && move(row + step);
      else if (code !== undefined)
        awaited.value === null && !event.repeat && chooseAndGoOn(row, code);
      else if (key === "c") element.querySelector<HTMLElement>(".cmw-other")?.click();
      else return;
      event.preventDefault();
    };
    return {
      attributes: (row) => ({
        tabindex: row ? -1 : 0,
        "data-row": row,
        "data-key": `row-${review.rows[row]}`,
        "aria-keyshortcuts": "A K C U",
        onkeydown: keyed(row),
        onfocusin: () => put(focused, row),
        // So that the keys go on from the row that was clicked.
        onclick: ({ target, currentTarget }: Event) =>
          (target as Element).closest(".cmw-given, .cmw-suggested") &&
          (currentTarget as HTMLElement).focus({ preventScroll: true }),
      }),
      given: (row) => option(row, review.given[row], "given", "Keep"),
      suggested: (row) =>
        offered(row) !== review.given[row] && option(row, offered(row), "suggested", "Change to"),
      other(row) {
        const own = computed(() => {
          const code = chosen(row);
          return code === review.given[row] || code === review.suggested[row] ? null : code;
        });
        return (
          store.size.value > 2 &&
          menu(
            "Another class",
            withCaret(
              span(
                "cmw-clip",
                named(() => (own.value === null ? "" : store.name(own.value))),
              ),
            ),
            (opened) => classList(store, opened, (code) => chooseAndGoOn(row, code)),
            {
              class: "cmw-label-choice cmw-other",
              tabindex: -1,
              "aria-label": "Another class",
              "data-key": `other-${review.rows[row]}`,
              "data-chosen": () => own.value !== null,
            },
          )
        );
      },
    };
  }

  let drawnFrom = -1;
  /** Rows that leave the list take neither the focus nor the scroll position with them. */
  function keepPlace({ start }: RowPage) {
    const { scrollTop = 0, scrollLeft = 0 } = box.querySelector(".cmw-scroll") ?? {};
    const held = box.querySelector<HTMLElement>("[data-row]:focus-within");
    const [isSamePage, wanted, isGoingBack] = [start === drawnFrom, awaited.peek(), undone];
    drawnFrom = start;
    queueMicrotask(() => {
      if (isSamePage) box.querySelector(".cmw-scroll")?.scrollTo(scrollLeft, scrollTop);
      if (undone) goBack();
      if (isGoingBack && box.querySelector("[data-row]:focus")) return;
      if (!held) return;
      const elements = rowElements();
      const heir = elements.find((each) => each.dataset.key === held.dataset.key);
      const place = Math.min(wanted ?? Number(held.dataset.row), elements.length - 1);
      (heir ?? elements.at(place))?.focus();
    });
  }

  const heading = computed(() => {
    const { sort_rows_by, sort_rows_descending } = store.settings;
    return [store.scene.value.about, sort_rows_by.value, sort_rows_descending.value].join();
  });
  const list = (draw: (rows: RowPage, corrector: Corrector | null) => Child) => {
    box.append(
      show(() => {
        const own = steady.value;
        if (!own?.review) return own && draw(own, null);
        const { review } = own;
        void heading.value;
        keepPlace(own);
        // Were it to follow the scene, each correction would close the next row's menu.
        return untracked(() => draw(own, corrector(review)));
      }),
    );
    return box;
  };
  const inFull = () => {
    const own = latest.value;
    if (!own?.review || own.images) return null;
    const row = Math.min(focused.value, own.index.length - 1);
    const texts = own.data.filter((values) => values.some((each) => each.length >= LONG_TEXT));
    return (
      texts.length > 0 &&
      h(
        "div",
        { class: "cmw-in-full", tabindex: 0, role: "group", "aria-label": "The row’s text" },
        texts.map((values) => div("", span("cmw-note", `${own.index[row]} `), named(values[row]))),
      )
    );
  };
  const isTurning = () => awaited.value !== null;
  return { latest, list, bar: [show(inFull), correctionsBar(store, latest, undo, isTurning)] };
}
