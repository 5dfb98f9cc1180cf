"""What it costs to get a database's rows, measured on a few of them."""

from typing import NamedTuple, Self

from sampling.frame import SamplingCosts

# Every row of a cube's columns is fetched, so it has few. Its cells are counted here, in a table of counters.
CUBE_COSTS = SamplingCosts(has_fine_strata=False, most_keys=1 << 20, fewest_in_all=6)
# Passing over a row costs as much as fetching this many of its values.
_VALUES_A_PASS = 3
# A random row costs this many times as much as one of a pass, at most.
_DEARER_AT_RANDOM = 4


class FetchCost(NamedTuple):
    """Estimated seconds to bring a table's values here. A preview stores it, as a plain mapping."""

    n_rows: int
    a_pass: float  # over every row, before any column is read
    a_column: float  # in every row, during a pass
    a_random_column: float  # the same for rows picked at random, if they were all the rows
    to_pick: float  # random rows, however few: a pass, unless rows can be looked up

    @classmethod
    def measured(
        cls, n_rows: int, n_columns: int, a_row: float, picking: float, n_picked: int, scans: int
    ) -> Self:
        """From the seconds for one of the first rows, and for picking some at random in so many scans."""
        a_column = a_row * n_rows / (n_columns + _VALUES_A_PASS)
        at_random = min(picking * n_rows / n_picked / n_columns, _DEARER_AT_RANDOM * a_column)
        if scans:
            return cls(n_rows, _VALUES_A_PASS * a_column, a_column, a_column, picking)
        return cls(n_rows, _VALUES_A_PASS * a_column, a_column, at_random, 0.0)

    def of_all(self, n_columns: int) -> float:
        return self.a_pass + n_columns * self.a_column

    def of_random(self, n_columns: int, share: float) -> float:
        return self.to_pick + share * n_columns * self.a_random_column

    def of_sample(self, n_columns: int, rate: float) -> float:
        """The sample, a second that judges it, and a pass over the target and the cube's predictors."""
        in_cube = 1 + CUBE_COSTS.most_in_all(rate, n_columns - 1)
        return self.of_random(n_columns, 2 * rate) + self.of_all(min(n_columns, in_cube))
