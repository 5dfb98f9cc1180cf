"""One tree followed over the tables that it has scored."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress, within
from trees.base.wording import quoted
from trees.scoring.moves import Change, Moves, moves
from trees.scoring.predicting import score_cells, score_file
from trees.scoring.scored import Scored
from trees.sources.frames import read_frame
from trees.sources.options import ReadOptions
from trees.tree.assessment import Assessment
from trees.tree.gains import Gains

FORMAT = 1


class Wave(NamedTuple):
    """One scored table."""

    name: str
    scored: Scored
    moves: Moves


@dataclass(frozen=True, repr=False)
class Trend:
    """A tree, and its waves from the first to the latest. Each is held against training."""

    result: Result
    waves: tuple[Wave, ...]

    @classmethod
    def of(cls, result: Result, summaries: Sequence[tuple[str, Mapping[str, Any]]]) -> Self:
        """From each wave's name, and what its `Scored.to_dict` gave."""
        if not summaries:
            raise InputError("There is no wave to follow the tree over. Score at least one table.")
        scored = ((name, Scored.from_dict(summary, result.tree)) for name, summary in summaries)
        return cls(result, tuple(Wave(name, each, moves(each, result.focus)) for name, each in scored))

    def __repr__(self) -> str:
        latest = self.waves[-1]
        return f"<Trend to {latest.name!r}: PSI {latest.scored.psi:.3f}, moved nodes {latest.moves.moved}>"

    def rate(self, assessment: Assessment | None) -> float | None:
        """Of all the rows together."""
        if assessment is None:
            return None
        return float(assessment.arrays.observed.hits(self.result.focus).sum() / assessment.n)

    def fit(self, assessment: Assessment | None) -> float | None:
        """The Gini coefficient, or for a scale target R squared."""
        if assessment is None or self.result.focus is None:
            return assessment.r_squared if assessment else None
        separation = Gains(assessment, self.result.focus).separation
        return separation.gini if separation else None

    def to_dict(self) -> dict[str, Any]:
        focus = self.result.focus
        rate, fit = ("mean", "r_squared") if focus is None else ("rate", "gini")

        def change(found: Change | None) -> dict[str, Any] | None:
            return found and {"training": found.then, "value": found.now, "moved": found.has_moved}

        return {
            "format": FORMAT,
            "class": None if focus is None else self.result.tree.target.labels[focus],
            "waves": [
                {
                    "name": name,
                    "rows": scored.n_rows,
                    "psi": scored.psi,
                    rate: self.rate(scored.assessment),
                    fit: self.fit(scored.assessment),
                    "segments": [
                        {"node": leaf, "share": change(share), rate: change(found.rates.get(leaf))}
                        for leaf, share in found.shares.items()
                    ],
                }
                for name, scored, found in self.waves
            ],
        }


def monitor(
    result: Result,
    waves: Mapping[str, Any],
    *,
    read: ReadOptions | Mapping[str, Any] | None = None,
    progress: Progress = no_progress,
) -> Trend:
    """Score each wave, a frame or a file's path under its name, and follow the tree over them in order."""
    if not isinstance(waves, Mapping):
        raise InputError('Give each wave under its name, as in {"March": frame, "April": "april.csv"}.')
    options = read if isinstance(read, ReadOptions) else ReadOptions.parse(read or {})
    summaries = []
    for i, (name, data) in enumerate(waves.items()):
        try:
            if isinstance(data, str | os.PathLike):
                part = within(progress, i / len(waves), (i + 1) / len(waves))
                scored = score_file(result, Path(data), options, part)[0]
            else:
                scored = score_cells(result, read_frame(data, keep_cells=True))
        except InputError as error:
            raise InputError(f"Wave {quoted(str(name))}: {error}") from error
        summaries.append((str(name), scored.to_dict()))
    return Trend.of(result, summaries)
