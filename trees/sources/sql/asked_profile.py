"""What a relation's columns hold, found without fetching its rows.

The first rows suggest each column's values, and one pass checks them all. Only a column with others
has its values listed by the database.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from trees.base.errors import InputError
from trees.sources.columns import FEW_VALUES
from trees.sources.options import ReadOptions
from trees.sources.sql.profile import MOST_LISTED, Found, Profiler, commonest_first
from trees.sources.sql.session import Relation, Session, SqlColumn, fetch

_FIRST_ROWS = 2_000
# A row is checked against its column's values one by one, so more than this are quicker listed.
_MOST_CHECKED = 40
# PostgreSQL gives at most 1,664 values in a row.
_COLUMNS_PER_PASS = 400


class AskingProfiler(Profiler):
    """Asks a database what a relation's columns hold."""

    def __init__(self, session: Session, relation: Relation, options: ReadOptions) -> None:
        super().__init__(session.dialect, options)
        self._session, self._from = session, relation.sql

    def _look_at(self, found: Sequence[Found], with_counts: bool) -> None:
        for start in range(0, len(found), _COLUMNS_PER_PASS):
            self._look_at_some(found[start : start + _COLUMNS_PER_PASS], with_counts)

    def _look_at_some(self, found: Sequence[Found], with_counts: bool) -> None:
        selected = ", ".join(each.column.sql for each in found)
        first = fetch(self._session, f"SELECT {selected} FROM {self._from} LIMIT {_FIRST_ROWS}")
        if not first:
            raise InputError("The table or query has no rows.")
        seen = [Counter(values) for values in zip(*first, strict=True)]
        asked = [self._questions(each.column, values) for each, values in zip(found, seen, strict=True)]
        questions = ["COUNT(*)", *(question for some in asked for question in some.values())]
        (row,) = fetch(self._session, f"SELECT {', '.join(questions)} FROM {self._from}")
        answers = iter(row)
        self.n_rows = int(next(answers))
        for each, values, some in zip(found, seen, asked, strict=True):
            said = dict(zip(some, answers, strict=False))
            each.n_present = int(said.get("present", self.n_rows))
            each.low, each.high = said.get("low"), said.get("high")
            if each.column.kind != "text" and len(values.keys() - {None}) > FEW_VALUES:
                continue
            each.values = commonest_first(values)
            if with_counts or said.get("seen", 0) < each.n_present:
                self._list_values(each)
            if "present" not in said and len(each.values) > MOST_LISTED:  # so not all were counted
                ((each.n_present,),) = fetch(
                    self._session, f"SELECT COUNT({each.column.sql}) FROM {self._from}"
                )

    def _questions(self, column: SqlColumn, seen: Counter[Any]) -> dict[str, str]:
        """Its rows with a value already seen; those with any value; and for numbers, their range.

        Each costs time for every row, so a text column is presumed full if its first rows are.
        """
        dialect, is_text, x = self._session.dialect, column.kind == "text", column.sql
        values, questions = commonest_first(seen), {}
        if 0 < len(values) <= (_MOST_CHECKED if is_text else FEW_VALUES):
            known = ", ".join(map(dialect.text if is_text else dialect.number, values))
            questions["seen"] = f"COUNT(CASE WHEN {x} IN ({known}) THEN 1 END)"
        if None in seen or not is_text or not questions:
            questions["present"] = f"COUNT({x})"
        return questions if is_text else questions | {"low": f"MIN({x})", "high": f"MAX({x})"}

    def _counted(self, found: Found) -> Mapping[Any, int]:
        sql = found.column.sql
        query = f"SELECT {sql}, COUNT(*) FROM {self._from} WHERE {sql} IS NOT NULL GROUP BY 1"
        return {row[0]: row[1] for row in fetch(self._session, f"{query} LIMIT {MOST_LISTED + 1}")}

    def _is_every_number(self, found: Found) -> bool:
        sql = found.column.sql
        query = f"SELECT COUNT(DISTINCT {sql}) FROM {self._from} WHERE {sql} = FLOOR({sql})"
        return int(fetch(self._session, query)[0][0]) == self.n_rows
