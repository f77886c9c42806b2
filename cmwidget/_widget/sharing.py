"""One policy for runs on different rows: what is tuned on one is read on the others."""

from collections.abc import Mapping
from typing import Any

from .._model.pairing import may_be_same_rows
from .._model.run import Run


def can_share(one: Run, other: Run) -> bool:
    """Whether a threshold means the same on the scores of both."""
    kinds = [run.source.scoring and run.whole.new_policy(0) for run in (one, other)]
    return kinds[0] is not None and kinds[0] == kinds[1]


def usual_sharers(runs: Mapping[Any, Run], paired: bool | None = None) -> tuple[str, ...]:
    """The runs that are alone on their rows, unless they were given another policy than the first.

    Of several models on the same rows, nothing says which goes with a run on other rows.
    """
    scored = [run for run in runs.values() if run.source.scoring]

    def is_alone(run: Run) -> bool:
        others = (other.whole for other in scored if other is not run and paired is not False)
        return not any(may_be_same_rows(run.whole, other) for other in others)

    alone = {name: run for name, run in runs.items() if run in scored and is_alone(run)}
    first = next(iter(alone.values()), None)
    names = tuple(
        name
        for name, run in alone.items()
        if first and can_share(first, run) and run.whole.chosen in (None, first.whole.policy)
    )
    return names if len(names) > 1 else ()


def in_step(runs: Mapping[Any, Run], names: tuple[str, ...], moved: str | None) -> dict[Any, Run]:
    """The sharers that have to change, to follow the one that `moved`, or else the first."""
    lead = runs[names[0] if moved is None else moved]
    # Until it is moved, each opens on its own decisions, if its scores imply any.
    policy = lead.choices.policy or (lead.whole.policy if lead.whole.opening_note else None)
    behind = [
        name for name in names if runs[name] is not lead and runs[name].choices.policy != policy
    ]
    return {name: runs[name].choosing(policy=policy) for name in behind}
