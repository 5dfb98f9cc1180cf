"""Synthetic tables to try the product on."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

SURVEY_ROWS = 1383
_FAMILY_LIFE = ("harmonious", "not harmonious")
# Park and Cho (2004), Table 5: for each question, the answers and their respondents in each class.
_TABLE_5 = {
    "upbringing": (
        ("understanding", "ordinary", "authoritarian", "indifferent"),
        ((133, 634, 188, 5), (111, 111, 195, 6)),
    ),
    "father_education": (("college", "secondary", "elementary"), ((270, 41, 649), (77, 25, 321))),
    "living_costs": (("parents", "self", "other"), ((836, 103, 21), (342, 64, 17))),
    "sex": (("male", "female"), ((476, 484), (238, 185))),
}


def survey(rows: int, seed: int = 0) -> pd.DataFrame:
    """The paper's survey: its exact margins at 1,383 rows, and those rows drawn again at any other size.

    The paper gives no joint counts, so answers are independent within each class of `family_life`.
    """
    rng = np.random.default_rng(seed)
    order = rng.choice(SURVEY_ROWS, rows, replace=rows != SURVEY_ROWS)
    columns = {}
    for question, (answers, by_class) in _TABLE_5.items():
        codes = [rng.permutation(np.arange(len(answers)).repeat(counts)) for counts in by_class]
        columns[question] = pd.Categorical.from_codes(np.hstack(codes)[order], pd.Index(answers))
    classes = np.arange(2).repeat(np.sum(_TABLE_5["sex"][1], axis=1))
    columns["family_life"] = pd.Categorical.from_codes(classes[order], pd.Index(_FAMILY_LIFE))
    return pd.DataFrame(columns)


def customers(rows: int, seed: int = 0) -> pd.DataFrame:
    """A telephone company's customers, with `churned` depending on some columns and not on others."""
    rng = np.random.default_rng(seed)
    loyalty, wealth = rng.standard_normal((2, rows))

    def choose(
        shares: Mapping[str, float], lean: NDArray[np.float64] | float = 0, *, ordered: bool = False
    ) -> "pd.Series[str]":
        """Labels in about these shares, the later ones likelier where `lean` is high."""
        score = lean + rng.standard_normal(rows)
        cuts = np.quantile(score, np.cumsum(list(shares.values()))[:-1])
        return pd.Series(pd.Categorical.from_codes(np.digitize(score, cuts), pd.Index(shares), ordered))

    contract = choose({"Monthly": 0.52, "One year": 0.26, "Two years": 0.22}, 0.7 * loyalty)
    internet = choose({"No internet": 0.18, "DSL": 0.37, "Fibre": 0.45}, 0.5 * wealth)
    payment = choose({"Invoice": 0.3, "Credit card": 0.3, "Direct debit": 0.4}, 0.4 * loyalty)
    satisfaction = choose({"Low": 0.2, "Medium": 0.45, "High": 0.35}, 0.4 * loyalty, ordered=True)
    tenure = np.clip(np.exp(3 + 0.4 * loyalty + rng.normal(0, 0.7, rows)), 1, 144).astype(int)
    calls = np.minimum(rng.poisson(1.2, rows), 6)
    monthly, fibre = contract == "Monthly", internet == "Fibre"
    risk = (
        -3.0
        + 1.9 * monthly
        + 0.7 * (contract == "One year")
        + 1.0 * (monthly & fibre)
        + 0.9 * (~monthly & (calls >= 3))
        + 0.6 * (payment == "Invoice")
        + 0.6 * (satisfaction == "Low")
        - 0.2 * np.log(tenure / 20)
    )
    return pd.DataFrame(
        {
            "customer_id": np.arange(1, rows + 1),
            "region": choose({"North": 0.2, "East": 0.15, "South": 0.25, "West": 0.18, "Capital": 0.22}),
            "age": np.clip(rng.normal(45 + 4 * loyalty, 14), 18, 90).astype(int),
            "household_size": np.minimum(1 + rng.poisson(1.4, rows), 6),
            "education": choose({"School": 0.4, "College": 0.35, "University": 0.25}, wealth, ordered=True),
            "income": pd.Series(np.exp(10.6 + 0.45 * wealth).round(-2)).mask(rng.random(rows) < 0.08),
            "home": choose({"Rented": 0.42, "Owned": 0.58}, 0.6 * wealth),
            "sales_channel": choose({"Shop": 0.35, "Web": 0.4, "Phone": 0.15, "Partner": 0.1}),
            "contract": contract,
            "tenure_months": tenure,
            "internet": internet,
            "television": choose({"No": 0.6, "Yes": 0.4}, 0.3 * wealth),
            "monthly_charge": (20 + 22 * internet.cat.codes + rng.gamma(3, 4, rows)).round(2),
            "payment": payment,
            "paperless": choose({"No": 0.4, "Yes": 0.6}),
            "support_calls": calls,
            "satisfaction": satisfaction.mask(rng.random(rows) < 0.15),
            "churned": pd.Categorical(np.where(rng.random(rows) < expit(risk), "Yes", "No")),
        }
    )


def warehouse(rows: int, seed: int = 0) -> pd.DataFrame:
    """The customers, each with the calls of the last 100 weeks. As so often, few columns matter."""
    rng = np.random.default_rng([seed, 1])
    calls = rng.integers(0, 8, (rows, 100), np.int8)
    weeks = pd.DataFrame(calls, columns=[f"calls_week_{week}" for week in range(1, 101)])
    return pd.concat([customers(rows, seed), weeks], axis=1)


@dataclass(frozen=True, slots=True)
class Example:
    """A synthetic table that the start page offers."""

    title: str
    description: str
    make: Callable[[int, int], pd.DataFrame]  # from rows and seed
    rows: int
    target: str
    # Only an example in a database has one, since in memory the full tree is as quick as a sample's.
    rate: float | None = None

    @property
    def is_database(self) -> bool:
        return self.rate is not None

    def as_sqlite(self) -> bytes:
        """The content of an SQLite file with this one table."""
        with closing(sqlite3.connect(":memory:")) as database:
            frame = self.make(self.rows, 0)
            for start in range(0, self.rows, 10_000):  # pandas makes an object of every value that it writes
                frame[start : start + 10_000].to_sql(
                    self.make.__name__, database, index=False, if_exists="append"
                )
            return database.serialize()


EXAMPLES = {
    "customers": Example(
        "Telecom customers",
        "Who leaves, and why? Contracts, charges and satisfaction, "
        "with text, ordered and numeric columns and some missing values.",
        customers,
        300_000,
        "churned",
    ),
    "warehouse": Example(
        "Customer warehouse",
        "The paper's setting: a wide table in a database, here SQLite. "
        "A first look comes at once, then the sample's tree, then the full one.",
        warehouse,
        200_000,
        "churned",
        rate=0.05,
    ),
    "survey": Example(
        "Family survey",
        "The survey of Park and Cho (2004), rebuilt from the paper's Table 5. "
        "Four questions explain whether family life is harmonious.",
        survey,
        100_000,
        "family_life",
    ),
}
