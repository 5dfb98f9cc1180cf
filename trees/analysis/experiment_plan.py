"""What an experiment varies. Apart from the engine, so that forms and flags can check it quickly."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from trees.base.errors import InputError
from trees.base.settings import Design, Strict
from trees.growing.settings import Settings

MAX_RUNS = 1000
# Without counts, an experiment takes all of the rows or predictors, half of them, and so on.
N_HALVINGS = 5
DEFAULT_RATES = (0.5, 0.2, 0.1, 0.05, 0.02, 0.01)

By = Literal["rate", "predictors", "rows"]
_DISTINCT = AfterValidator(lambda values: tuple(dict.fromkeys(values)))


class ExperimentPlan(Strict):
    """Every count is tried with every rate and design, `repeats` times."""

    by: By = "rate"
    counts: Annotated[tuple[Annotated[int, Field(ge=1)], ...], _DISTINCT] = ()  # of predictors or rows
    rates: Annotated[tuple[Annotated[float, Field(gt=0, le=1)], ...], Field(min_length=1), _DISTINCT]
    designs: Annotated[tuple[Design, ...], Field(min_length=1), _DISTINCT]
    repeats: int = Field(default=1, ge=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.by == "rate" and self.counts:
            raise InputError("Counts need an experiment by predictors or by rows.", "counts")
        n_runs = self.n_draws * (1 if self.by == "rate" else len(self.counts) or N_HALVINGS)
        if n_runs > MAX_RUNS:
            raise InputError(f"It would take {n_runs:,} runs, and the limit is {MAX_RUNS:,}.", "repeats")
        return self

    @classmethod
    def parse(cls, values: Mapping[str, Any], settings: Settings) -> Self:
        """A rate or design that is not given is that of the settings."""
        default = DEFAULT_RATES if values.get("by") in (None, "rate") else (0.1,)
        rates = (settings.rate,) if isinstance(settings.rate, float) else default
        given = {key: value for key, value in values.items() if value is not None}
        return cls(**{"rates": rates, "designs": (settings.design,), **given})

    @property
    def n_draws(self) -> int:
        """For each full tree."""
        return len(self.rates) * len(self.designs) * self.repeats

    def counts_up_to(self, most: int) -> list[int]:
        if self.counts and max(self.counts) > most:
            raise InputError(
                f"There are {most:,} usable {self.by}, so {max(self.counts):,} cannot be taken.", "counts"
            )
        return sorted(self.counts or {-(-most // 2**i) for i in range(N_HALVINGS)})
