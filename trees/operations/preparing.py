"""Saving with a dataset which rows its runs take, and its new columns."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from trees.base.errors import InputError, concerning
from trees.base.settings import Preparation
from trees.base.settings.preparation import MAX_DERIVED
from trees.base.wording import quoted
from trees.models import Access, Dataset
from trees.operations.jobs import find


def choose_rows(user: User, dataset_id: int, where: str) -> None:
    """An empty condition takes all the rows."""
    with transaction.atomic():
        dataset = _to_prepare(user, dataset_id)
        dataset.bench(dataset.preparation._replace(where=where or None))
        dataset.prepare(where=where)


def derive_column(
    user: User, dataset_id: int, name: str, formula: str, *, was: str = "", order: Sequence[str] = ()
) -> None:
    """Adds a new column, or changes the one that `was` so called. With an `order`, it is ordinal."""
    with transaction.atomic():
        dataset = _to_prepare(user, dataset_id)
        before = dict(dataset.derived)
        if name != was and name in before:
            if before[name] == formula and not was:
                return  # sent twice
            raise InputError(f"There is already a new column {quoted(name)}.", "name")
        pairs = [(name, formula) if old == was else (old, text) for old, text in before.items()]
        if was not in before:
            pairs.append((name, formula))
        if len(pairs) > MAX_DERIVED:
            raise InputError(f"A dataset may have {MAX_DERIVED} new columns. Delete one first.")
        _check(dataset, pairs, name)
        # Another formula has other values, which the earlier order or cut points would not suit.
        correction = dataset.corrections.get(was, {}) if before.get(was) == formula else {}
        ordered = {"level": "ordinal", "order": list(order)} if order else {}
        dataset.correct({was: {}, name: correction or ordered})
        dataset.reword({name: dataset.words.get(was or name, {})})
        dataset.prepare(derived=pairs)


def delete_column(user: User, dataset_id: int, name: str) -> None:
    """A new one. The runs that have it keep it, and so its title and labels stay."""
    with transaction.atomic():
        dataset = _to_prepare(user, dataset_id)
        pairs = [(other, text) for other, text in dataset.derived if other != name]
        if len(pairs) < len(dataset.derived):
            _check(dataset, pairs, None)
            if name not in dataset.load().columns:  # which a new reading may have brought
                dataset.correct({name: {}})
            dataset.prepare(derived=pairs)


def keep_rows(user: User, dataset_id: int) -> Dataset:
    dataset = find(user, Dataset, Access.CHANGE, pk=dataset_id)
    if dataset.in_place:
        dataset.keep_rows()
    return dataset


def _to_prepare(user: User, dataset_id: int) -> Dataset:
    """Call it in a transaction. No other request can change the dataset until that ends."""
    dataset = Dataset.objects.select_for_update().get(pk=find(user, Dataset, Access.CHANGE, pk=dataset_id).pk)
    with concerning("dataset"):
        dataset.check_is_read()
    return dataset


def _check(dataset: Dataset, pairs: list[tuple[str, str]], changed: str | None) -> None:
    """The changed column must work, and so must all that worked before."""
    broken, before = dataset.broken_columns, dataset.preparation
    derived = tuple(pair for pair in pairs if pair[0] == changed or pair[0] not in broken)
    try:
        dataset.bench(
            Preparation(None if dataset.where_problem else before.where, derived, None, before.missing)
        )
    except InputError as error:
        message, path = error.problems[0]
        if path[1:] == (changed,):
            raise InputError(message, "formula" if hasattr(error, "reason") else "name") from None
        user = f"The new column {quoted(path[1])}" if path[1:] else "The choice of rows"
        raise InputError(f"{user} needs this column as it is. Change that first.") from None
