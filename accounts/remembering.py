"""Asking the database each thing once, on a page that works out many answers from the same few facts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

_known: ContextVar[dict[Any, Any] | None] = ContextVar("known", default=None)


@contextmanager
def reading() -> Iterator[None]:
    """Within this, which must change nothing that is `remembered`, each such query runs once."""
    before = _known.set({})
    try:
        yield
    finally:
        _known.reset(before)


def remembered[**Arguments, Answer](query: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Its arguments must be hashable, and callers must not change its answer."""

    @wraps(query)
    def ask(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        if (known := _known.get()) is None:
            return query(*args, **kwargs)
        if (key := (query, args, *kwargs.items())) not in known:
            known[key] = query(*args, **kwargs)
        return known[key]

    return ask
