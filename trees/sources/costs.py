"""What it costs to get a database's rows, measured on a few of them."""

from typing import NamedTuple


class FetchCost(NamedTuple):
    """Estimated seconds to bring a table's values here. A preview stores it, as a plain mapping."""

    n_rows: int
    a_pass: float  # over every row, before any column is read
    a_column: float  # in every row, during a pass
    a_random_column: float  # the same for rows picked at random, if they were all the rows
    to_pick: float  # random rows, however few: a pass, unless rows can be looked up

    def of_all(self, n_columns: int) -> float:
        return self.a_pass + n_columns * self.a_column

    def of_random(self, n_columns: int, share: float) -> float:
        return self.to_pick + share * n_columns * self.a_random_column
