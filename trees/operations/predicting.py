"""Predicting for a few rows while the caller waits."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from django.contrib.auth.models import User
from django.db import connection

from trees.analysis.result import Result
from trees.base.errors import InputError, concerning
from trees.models import Access, Run, Status
from trees.operations.jobs import find

_MOST_LEAVES_KEPT = 2_000
_MOST_CLASS_TEXT = 20_000_000  # characters in one answer


def predict_rows(user: User, run_id: int, rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """It needs the same access as scoring a file does, and stores nothing."""
    from trees.scoring.records import predict_records  # slow to import

    with connection.cursor() as cursor:
        cursor.execute(*_state_query(user, run_id))
        state = cursor.fetchone()
    result = None if state is None else _result_in(repr(state), run_id)
    # Without a state it is refused, as any operation is.
    result = result or _find(user, run_id).result(candidates=False)
    with concerning("rows"):
        _check_size(result, len(rows))
        return predict_records(result, rows)


def _check_size(result: Result, n_rows: int) -> None:
    """Each row of the answer names every class, beside its probability."""
    most = max(1, _MOST_CLASS_TEXT // max(1, sum(map(len, result.tree.target.labels))))
    if n_rows > most:
        raise InputError(f"This target’s classes have long names. Send at most {most:,} rows at a time.")


def _find(user: User, run_id: int) -> Run:
    return find(user, Run, Access.ANALYSE, pk=run_id, status=Status.DONE)


@lru_cache(maxsize=256)
def _state_query(user: User, run_id: int) -> tuple[str, tuple[Any, ...]]:
    """SQL for all that is stored in the run's row, if the user may predict with it.

    Writing the rules of access takes longer than predicting. The database still applies them on every call.
    """
    usable = Run.objects.visible_to(user).filter(pk=_find(user, run_id).pk, status=Status.DONE)
    usable = usable.filter(access__gte=Access.ANALYSE)  # type: ignore[misc]
    sql, parameters = usable.values(
        *(each.attname for each in Run._meta.concrete_fields)
    ).query.sql_with_params()
    return sql, parameters


@lru_cache(maxsize=16)
def _result_in(state: str, run_id: int) -> Result | None:
    """Unpacked once for each state of the run, which changes with a segment's name, for one.

    None for a large one, of which `Run.result` keeps fewer.
    """
    run = Run.objects.get(pk=run_id)
    return run.result(candidates=False) if (run.n_leaves or 0) <= _MOST_LEAVES_KEPT else None
