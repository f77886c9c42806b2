/** The keys that run a cell or save the notebook, which no part of the widget takes. */
export const isNotebookKey = (event: KeyboardEvent) =>
  (event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey || event.altKey)) ||
  (event.key === "s" && (event.ctrlKey || event.metaKey));
