"""`python -m benchmarks [name ...]` measures, and rewrites those tables in the docs."""

import os
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from . import (
    analysis,
    browser,
    command,
    counting,
    engines,
    failures,
    growth,
    opening,
    policies,
    quality,
    runs,
    sampling,
    structured,
)
from .measure import Row

Table = Callable[[], Iterator[list[str]]]


def timings(rows: Callable[[], Iterator[Row]], floor: str | None = None) -> Table:
    header = ["Work", "cmwidget", "Fastest peer", "Ratio", "Target", *([floor] if floor else [])]

    def table() -> Iterator[list[str]]:
        yield header
        yield from (row.cells()[: len(header)] for row in rows())

    return table


TABLES: dict[str, Table] = {
    "labels": timings(counting.from_labels, "Bare `group_by`"),
    "text": timings(counting.from_text, "Bare `group_by`"),
    "scores": timings(counting.from_scores),
    "matrices": timings(counting.from_score_matrices, "`argmax` and bare `group_by`"),
    "multilabel": timings(counting.from_label_sets),
    "ranking": timings(analysis.ranking),
    "policies": timings(policies.speed),
    "rows": timings(analysis.rows_and_slices),
    "sampling": timings(sampling.speeds),
    "runs": timings(runs.speed),
    "false_alarms": runs.false_alarms,
    "failures": timings(failures.speed),
    "found_slices": failures.slices,
    "planted_labels": failures.labels,
    "structured": timings(structured.structured),
    "widgets": timings(opening.widgets),
    "browser": timings(browser.interaction),
    "engines": timings(engines.out_of_memory),
    "command": timings(command.whole_process),
    "peaks": timings(growth.peaks),
    "growth": growth.tenfold,
    "intervals": quality.intervals,
    "floors": quality.floors,
    "cluster_intervals": sampling.cluster_intervals,
    "cluster_tests": sampling.cluster_tests,
    "prevalence_intervals": sampling.prevalence_intervals,
    "label_intervals": sampling.label_intervals,
    "notices": quality.notices,
    **(
        {"clustering": quality.clustering, "checked_labels": failures.checked_labels}
        if "CMWIDGET_REFERENCE_DATA" in os.environ
        else {}
    ),
}


ROOT = Path(__file__).parents[1]
# The rows that users ask about stand here, and only here. It is filled by their first cells.
SHORT_PAGE = ROOT / "docs/performance.md"


def rewrite(name: str) -> None:
    short, lines = SHORT_PAGE.read_text("utf-8"), []
    for cells in TABLES[name]():
        print(line := f"| {' | '.join(cells)} |\n", end="", flush=True)
        own = re.search(rf"(?m)^\| {re.escape(cells[0])} \|.*\n", short) if lines else None
        if own:
            short = short.replace(own[0], f"| {' | '.join(cells[:5])} |\n")
        else:
            lines.append(line)
    SHORT_PAGE.write_text(short, "utf-8")
    lines.insert(1, f"{'|---' * len(cells)}|\n")
    table = re.compile(rf"(?<=<!-- {name} -->\n)(\|.*\n)*")
    for page in [*ROOT.glob("docs/*.md"), ROOT / "benchmarks/README.md"]:
        page.write_text(table.sub("".join(lines), page.read_text("utf-8"), count=1), "utf-8")


if unknown := set(sys.argv[1:]) - set(TABLES):
    sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from {', '.join(TABLES)}.")
warnings.simplefilter("ignore")
for each in sys.argv[1:] or TABLES:
    start = time.perf_counter()
    rewrite(each)
    print(f"{each}: {time.perf_counter() - start:.0f} s\n", flush=True)
