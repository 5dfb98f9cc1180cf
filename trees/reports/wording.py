"""Words for figures, settings, splits and leaves, shared by pages, the terminal and exported files."""

from collections.abc import Sequence
from typing import Literal, get_origin

from trees.base.wording import count as count
from trees.base.wording import counted as counted
from trees.base.wording import number as number
from trees.base.wording import p_value as p_value
from trees.base.wording import size_limit
from trees.growing.method import Evidence, ValueMethod
from trees.growing.methods import METHODS
from trees.growing.settings import Settings
from trees.tree.nodes import Candidate, Node, Split, Tree

# The settings' choices that take more than a capital letter to be read.
CHOICES = {
    **{name: method.title for name, method in METHODS.items()},
    "likelihood-ratio": "Likelihood ratio",
    "category": "Keep the row",
    "drop": "Drop the row",
    "grow": "Grow it too, and compare",
    "verify": "Verify the sampled tree into it",
    "skip": "Skip it",
}


def percent(share: float, decimals: int = 1) -> str:
    """Rounding never turns some into none, or nearly all into all."""
    step = 10.0**-decimals
    value = round(100 * share, 9)
    if 0 < value < step:
        return f"<{step:.{decimals}f}%"
    if 100 - step < value < 100:
        return f">{100 - step:.{decimals}f}%"
    return f"{value:.{0 if value in (0, 100) else decimals}f}%"


def rate(share: float) -> str:
    return f"{100 * share:g}%"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"
    if seconds < 120:
        return f"{seconds:.{2 if seconds < 10 else 1}f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s"


def listed(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def shortened(items: Sequence[str], width: int | None) -> str:
    """As many items as fit in `width` characters, and at least one; the rest are counted."""
    shown, length = 0, -2
    for item in items:
        length += len(item) + 2
        if width is not None and shown and length > width:
            break
        shown += 1
    # "and 1 more" is seldom shorter than the item that it stands for.
    if shown >= len(items) - 1:
        return ", ".join(items)
    return f"{', '.join(items[:shown])} and {count(len(items) - shown)} more"


def split_test(candidate: Candidate, tree: Tree, settings: Settings) -> Evidence:
    return settings.growing.evidence(candidate, tree.target, settings)


def setting_name(key: str) -> str:
    return Settings.model_fields[key].title or key.replace("_", " ").capitalize()


def as_in_form(settings: Settings, key: str) -> str:
    """A share or a choice as the run form shows it; empty for any other setting."""
    value = getattr(settings, key)
    if key in ("rate", "holdout") and isinstance(value, float):
        return rate(value)
    if key == "full" and not settings.rate:
        return "Grow it alone"
    is_choice = get_origin(Settings.model_fields[key].annotation) is Literal
    return CHOICES.get(value, str(value).capitalize()) if is_choice else ""


def evidence_note(settings: Settings) -> str:
    return settings.growing.evidence_note(settings)


def missing_note(tree: Tree, settings: Settings) -> str:
    """How missing values are placed, where the rules themselves do not say."""
    if isinstance(settings.growing, ValueMethod) and settings.growing.spreads_missing:
        return (
            "A row that lacks a split’s value counts in part in each branch, and sizes are rounded. "
            "Scoring sends it to the largest branch."
        )
    if tree.tally.has_surrogates:
        return "A row that lacks a split’s value follows its surrogates, and failing all the larger branch."
    return ""


def figures_note(tree: Tree, settings: Settings) -> str:
    """How to read a whole tree."""
    return f"{evidence_note(settings)} {missing_note(tree, settings)}".strip()


def rows_heading(settings: Settings) -> str:
    return "Weighted rows" if settings.weight else "Rows"


def holding(node: Node) -> str:
    """Whether a node holds up on its test rows."""
    assert node.test
    if not node.test.summary.n:
        return "untested"
    return "no" if not node.test.holds_up else "yes" if node.is_confirmed else "too few to tell"


def weighting(settings: Settings) -> str:
    """What sizes are, as a clause; empty if they are plain counts of rows."""
    clauses = (
        settings.frequency and f"each row counts as often as “{settings.frequency}” says",
        settings.weight and f"sizes are weighted by “{settings.weight}”, scaled to a mean of 1",
    )
    return ", and ".join(filter(None, clauses))


def weighting_note(settings: Settings) -> str:
    clause = weighting(settings)
    return clause and f"{clause[0].upper()}{clause[1:]}."


def basis(split: Split) -> str:
    """What a split of a sampled tree rests on."""
    return "exact" if split.exact else "estimated"


def stop_reason(node: Node, settings: Settings) -> str:
    """Why a leaf was not split."""
    if node.stop == "max_depth" and settings.edits and node.depth != settings.max_depth:
        return "the edit above it grew no further"
    return {
        "": "",
        "pure": "all its rows have the same target value",
        "max_depth": f"the depth limit of {settings.max_depth} is reached",
        "min_parent": f"it has fewer than {size_limit(settings.min_parent)}",
        "no_candidate": "no predictor divides it into distinct groups that are large enough",
        "pruned": "it was pruned by hand",
        "kept": "an edit above it changed its rows, and grew nothing new",
        **settings.growing.stop_reasons(settings),
    }[node.stop or ""]
