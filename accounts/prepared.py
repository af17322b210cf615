"""Queries that busy pages run again and again. Writing and planning one takes far longer than running it."""

from collections.abc import Callable
from copy import copy
from datetime import datetime
from functools import cache, wraps
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet


def run(sql: str, *values: Any) -> list[Any]:
    """The rows of a statement whose text never changes, so that PostgreSQL can keep its plan."""
    connection = connections[DEFAULT_DB_ALIAS]
    adapt = connection.ops.adapt_datetimefield_value
    with connection.cursor() as cursor:
        # Django can log only what its own cursor runs.
        if connection.vendor == "postgresql" and not connection.queries_logged:
            import psycopg

            # That one writes the values into the text.
            cursor.cursor = psycopg.Cursor(connection.connection)
        cursor.execute(sql, [adapt(value) if isinstance(value, datetime) else value for value in values])
        return cursor.fetchall()


class _Argument(Expression):
    def __init__(self, index: int) -> None:
        super().__init__(Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any]]:
        return "%s", (self,)


def prepared[**Arguments, Row](
    build: Callable[Arguments, QuerySet[Any, Row]],
) -> Callable[Arguments, list[Row]]:
    """Write a query's SQL once, and give its rows afresh for any arguments.

    `build` is called once, with stand-ins. So it may only compare fields with its arguments, which are rows,
    numbers, strings or times, passed by position. It must read nothing else that changes, such as the clock.
    """

    @cache
    def written(count: int) -> tuple[Any, Any, str, Any]:
        rows = build(*map(_Argument, range(count)))  # type: ignore[arg-type, call-arg]
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        return rows, compiler, sql, params

    @wraps(build)
    def ask(*given: Arguments.args, **_: Arguments.kwargs) -> list[Row]:
        pattern, shared, sql, params = written(len(given))
        plain = [each.pk if isinstance(each, Model) else each for each in given]
        found = run(sql, *(plain[each.index] if isinstance(each, _Argument) else each for each in params))
        if not found:
            return []
        # The ORM makes the rows. It works on copies, since each thread has its own connection and results.
        rows, compiler = pattern.all(), copy(shared)
        compiler.connection, compiler.execute_sql = connections[DEFAULT_DB_ALIAS], lambda *_, **__: [found]
        rows.query.get_compiler = lambda *_, **__: compiler
        # As with `question.gates`, a row knows the row that it was asked for by.
        rows._known_related_objects = {
            field: {each.pk: each}
            for each in given
            for field in rows.model._meta.concrete_fields
            if isinstance(each, Model) and field.related_model is each.__class__
        }
        return list(rows)

    return ask


def prepared_first[**Arguments, Row](
    build: Callable[Arguments, QuerySet[Any, Row]],
) -> Callable[Arguments, Row | None]:
    """The same, for a query's first row."""
    ask = prepared(lambda *given: build(*given)[:1])  # type: ignore[call-arg]
    return wraps(build)(lambda *given: next(iter(ask(*given)), None))  # type: ignore[return-value]
