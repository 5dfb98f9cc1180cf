"""What a user should know before relying on a result."""

from collections.abc import Iterator

from trees.analysis.result import Result
from trees.base.wording import size_limit
from trees.growing.replaced import replaced_edits
from trees.sources.screening import words
from trees.sources.screening.leaks import giveaway

# How far the paper's rounding may move the sample's size before it is worth saying.
_SIZE_TOLERANCE = 0.05


def warnings_about(result: Result, n_rounded: int) -> Iterator[str]:
    settings, root = result.settings, result.tree.root
    if n_rounded:
        yield (
            f"In {n_rounded:,} rows the frequency {settings.frequency!r} was rounded to a whole number, "
            "as in SPSS. If it holds survey weights, choose it as the weight instead."
        )
    if codes := settings.column(settings.target).codes:
        yield words.target_note(settings.target, codes, are_dropped=settings.drop_target_codes)
    if name := giveaway(result.tree):
        yield words.giveaway_note(name, settings.target)
    if root.stop == "pure":
        where = "the rows used" if result.full else "the sample"
        yield f"The target {settings.target!r} has only one value in {where}, so there is nothing to split."
    if settings.first_split is not None and root.stop == "no_candidate":
        yield (
            f"{settings.first_split!r} cannot split the root: "
            f"it has no two groups of at least {size_limit(settings.min_child)}."
        )
    if replaced := list(map(str, replaced_edits(settings.edits, result.tree))):
        subject = (
            f"Edits {', '.join(replaced)} no longer apply"
            if replaced[1:]
            else f"Edit {replaced[0]} no longer applies"
        )
        yield f"{subject}: a later edit changed that part of the tree."
    if result.sample and settings.rate and settings.design == "paper":
        asked = settings.share * result.rows
        if abs(result.sample.rows - asked) > max(1, _SIZE_TOLERANCE * asked):
            yield (
                f"Rounding cell by cell gave {result.sample.rows:,} rows where the rate asks for "
                f"{asked:,.0f}, and misrepresents the rare cells. The balanced design has neither fault."
            )
