"""`python -m benchmarks [name ...]` measures, and rewrites those tables of docs/performance.md."""

import re
import sys
import warnings
from pathlib import Path

from . import analysis, browser, counting, engines, opening

TABLES = {
    "labels": counting.from_labels,
    "text": counting.from_text,
    "scores": counting.from_scores,
    "multilabel": counting.from_label_sets,
    "ranking": analysis.ranking,
    "rows": analysis.rows_and_slices,
    "widgets": opening.widgets,
    "browser": browser.interaction,
    "engines": engines.out_of_memory,
}
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
HEADER = ["| Work | cmwidget | Fastest peer | Ratio | Target |", "|---|--:|---|--:|---|"]


def main(names: list[str]) -> None:
    if unknown := set(names) - set(TABLES):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from {', '.join(TABLES)}.")
    warnings.simplefilter("ignore")
    for name in names or TABLES:
        lines = list(HEADER)
        for row in TABLES[name]():
            lines.append(f"| {' | '.join(row.cells())} |")
            print(lines[-1], flush=True)
        table = re.compile(rf"(?<=<!-- {name} -->\n)(\|.*\n)*")
        page = table.sub("\n".join(lines) + "\n", PAGE.read_text(encoding="utf-8"), count=1)
        PAGE.write_text(page, encoding="utf-8")


main(sys.argv[1:])
