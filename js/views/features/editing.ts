// Editing the cells of a table of counts: in the cell itself, or in the footer.

import { computed } from "@preact/signals-core";
import { put } from "../../scope";
import { command } from "../../state/command";
import { isSame } from "../../state/same";
import { entryField, link, parseNumber } from "../../ui/controls";
import { type Attributes, type Child, h, show, span } from "../../ui/dom";
import * as format from "../../ui/format";
import type { Cell } from "../../wire";
import type { Context } from "../context";

export const isEditable = (store: Context) => store.hasPython && store.scene.value.isEditable;

/** "Other" stands for several classes, and so is no single count. */
const canEdit = (store: Context, cell: Cell) =>
  isEditable(store) && Math.max(...cell) <= store.size.value;

const countText = (store: Context, cell: Cell) => String(store.sheet.value.count(cell));

/** The count that an edited cell had. */
const formerCount = (store: Context, cell: Cell) =>
  store.scene.value.editedCells.find((each) => isSame(each.slice(0, 2), cell))?.[2];

/** Python says what else is wrong with a count, and then nothing changes either. */
function enter(store: Context, cell: Cell, text: string) {
  const count = parseNumber(text.replace(/(?<=\d)\s(?=\d{3}\b)/g, ""));
  if (Number.isFinite(count) && !text.includes("%"))
    command(store, { ask: "set_count", with: { cell, count } });
  else put(store.message, `“${text}” is not a count.`);
}

/** The open field of each view, whose text must outlast the grid if Python's answer redraws that. */
const drafts = new WeakMap<Context, HTMLInputElement>();

/** A field over the cell. Enter or leaving it takes the count, and Escape drops it. */
function openField(store: Context, cell: Cell, element: HTMLElement, typed?: string) {
  const before = countText(store, cell);
  const close = (isTaken: boolean) => {
    if (drafts.get(store) !== field) return;
    drafts.delete(store);
    if (field.matches(":focus")) element.focus();
    field.remove();
    if (isTaken && field.value !== before) enter(store, cell, field.value);
  };
  const field = h("input", {
    class: "cmw-entry",
    inputmode: "decimal",
    "aria-label": "New count",
    // If the grid is drawn anew, the focus goes back to the cell.
    "data-key": "cursor",
    value: typed ?? before,
    onblur: () => queueMicrotask(() => field.isConnected && close(true)),
    onclick: (event: Event) => event.stopPropagation(),
    onkeydown(event: KeyboardEvent) {
      event.stopPropagation();
      if (event.key === "Enter" || event.key === "Escape") close(event.key === "Enter");
    },
  });
  store.set({ selected_cell: cell, selected_class: null });
  drafts.set(store, field);
  element.append(field);
  field.focus();
  field.setSelectionRange(typed?.length ?? 0, field.value.length);
}

/** As in a spreadsheet: a double click, F2, or just typing a digit. */
export function editing(store: Context, cell: Cell): Attributes {
  const open = (event: Event, typed?: string) => {
    const element = event.currentTarget as HTMLElement;
    if (!canEdit(store, cell) || element.querySelector("input")) return;
    event.preventDefault();
    openField(store, cell, element, typed);
  };
  return {
    "data-edited": () => formerCount(store, cell) !== undefined,
    ondblclick: open,
    onfocus(event: Event) {
      const draft = drafts.get(store);
      if (!draft || draft.isConnected) return;
      drafts.delete(store);
      if (isSame(store.settings.selected_cell.peek(), cell)) open(event, draft.value);
    },
    onkeydown(event: KeyboardEvent) {
      if (event.key === "F2") open(event);
      else if (/^\d$/.test(event.key) && !event.ctrlKey && !event.metaKey) open(event, event.key);
    },
  };
}

export function selectedCellCount(store: Context): Child {
  // As text, so that a new count leaves the field, and whatever is typed in it, in place.
  const chosen = computed(() => {
    const cell = store.settings.selected_cell.value;
    return cell && canEdit(store, cell) ? JSON.stringify(cell) : "";
  });
  return show(() => {
    if (!chosen.value) return null;
    const cell: Cell = JSON.parse(chosen.value);
    const count = computed(() => countText(store, cell));
    const field = entryField(
      () => count.value,
      (text) => enter(store, cell, text),
      { size: 8, "data-key": "count" },
    );
    const former = () => {
      const was = formerCount(store, cell);
      return was === undefined ? "" : `was ${format.count(was)}`;
    };
    return [h("label", { class: "cmw-line" }, "Count", field), span("cmw-note cmw-pair", former)];
  });
}

/** In the footer, since a chip above the grid would move the cells that are being edited. */
export const undoEdits = (store: Context): Child =>
  show(() => {
    const editedCells = store.scene.value.editedCells.length;
    const edits = format.plural(editedCells, "edit");
    const undo = () => command(store, { ask: "set_count", with: { cell: null, count: 0 } });
    if (!editedCells) return null;
    return store.hasPython ? link(`Undo ${edits}`, undo) : span("cmw-note", `After ${edits}`);
  });
