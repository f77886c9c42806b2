"""Keywords that are passed on, written out where `inspect.signature` and `?` look for them."""

from collections.abc import Callable, Collection, Mapping
from functools import wraps
from inspect import Parameter, signature
from typing import Any, TypeVar

from .messages import check_keywords

Function = TypeVar("Function", bound=Callable[..., Any])


def with_keywords(
    like: Callable[..., Any], only: Collection[str] = (), more: Mapping[str, Any] | None = None
) -> Callable[[Function], Function]:
    """The function's `**options` are the keywords of `like`, and `more` with their defaults."""

    def declare(function: Any) -> Any:
        own = signature(function)
        every = {
            name: each for name, each in own.parameters.items() if each.kind != each.VAR_KEYWORD
        }
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=value)
            for name, value in (more or {}).items()
        ]
        for each in (*signature(like).parameters.values(), *added):
            if each.kind == each.KEYWORD_ONLY and (not only or each.name in only):
                every.setdefault(each.name, each)

        @wraps(function)
        def checked(*arguments: Any, **options: Any) -> Any:
            check_keywords(options, list(every)[1:])
            return function(*arguments, **options)

        checked.__signature__ = own.replace(parameters=list(every.values()))  # type: ignore[attr-defined]
        return checked

    return declare
