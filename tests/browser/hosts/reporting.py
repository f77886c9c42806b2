"""What Python has heard, told through a file, for hosts whose kernel a test cannot reach."""

import ast


def reporter(path, widget="w"):
    """Source that writes the widget's threshold, order and selection whenever one changes."""
    return f"""
def report(change=None, w={widget}):
    with open({str(path)!r}, "a") as file:
        print((w.threshold, w.labels, w.selected_cell), file=file)

{widget}.observe(report, ["threshold", "labels", "selected_cell"])
report()
"""


def reported(path):
    *lines, _unfinished = path.read_text().split("\n") if path.exists() else [""]
    values = ast.literal_eval(lines[-1]) if lines else [None] * 3
    return dict(zip(["threshold", "labels", "selected_cell"], values, strict=True))
