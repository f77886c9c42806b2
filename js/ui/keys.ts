// With Ctrl or ⌘, these select, copy, undo or move the caret, and so belong to what has the focus.
const EDITS = /^([acvxy]|Insert)$/;
const EDITS_ALSO_WITH_SHIFT = /^(z|Z|Arrow\w+|Home|End|Backspace|Delete)$/;

/** The host's commands, such as running a cell or opening its palette. The widget takes none. */
export function isNotebookKey(event: KeyboardEvent): boolean {
  const { key, shiftKey, altKey } = event;
  // Windows reports AltGr, which types characters, as Ctrl and Alt.
  const isChord = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (key === "Enter") return isChord || shiftKey || altKey;
  if (/^F\d+$/.test(key)) return true;
  return isChord && !EDITS_ALSO_WITH_SHIFT.test(key) && (shiftKey || !EDITS.test(key));
}
