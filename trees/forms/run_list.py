"""Finding one's runs: naming them, and searching and sorting a list of them."""

from typing import Any

from django import forms
from django.db.models import F, Q, QuerySet
from django.db.models.expressions import Value
from django.db.models.functions import Coalesce, Lower, NullIf

from trees.growing.methods import METHODS
from trees.models import Run

_MOST_WORDS = 10
# What a list can be sorted by. With a minus in front, the order falls.
_ORDERS: dict[str, Any] = {
    "name": Lower(
        Coalesce(
            NullIf("title", Value("")),
            NullIf("target_title", Value("")),
            "target",
            output_field=Run.target.field,
        )
    ),
    "dataset": Lower("dataset__name"),
    "started": F("pk"),
    **{
        name: F(name)
        for name in (
            "method",
            "n_leaves",
            "test_accuracy",
            "test_auc",
            "test_r_squared",
            "rate",
            "splits_kept",
        )
    },
}


class DescriptionForm(forms.Form):
    """A run's name and note."""

    title = forms.CharField(
        label="Name", required=False, max_length=Run.MAX_TITLE, help_text="Shown in place of the target."
    )
    note = forms.CharField(
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 5}),
        help_text="Everyone who can see the run can read it.",
    )

    def clean_title(self) -> str:
        return " ".join(self.cleaned_data["title"].split())


class RunSearch(forms.Form):
    """The query of a list's address. A part that makes no sense is passed over."""

    q = forms.CharField(required=False)
    sort = forms.ChoiceField(
        required=False, choices=[(sign + key, key) for key in _ORDERS for sign in ("", "-")]
    )

    @property
    def words(self) -> list[str]:
        self.is_valid()
        return [word[:200] for word in self.cleaned_data.get("q", "").split()[:_MOST_WORDS]]

    @property
    def order(self) -> str:
        self.is_valid()
        return self.cleaned_data.get("sort") or "-started"

    def found(self, runs: QuerySet[Run]) -> QuerySet[Run]:
        """Those that have every word. Runs that lack the figure sorted by come last either way."""
        key = _ORDERS[self.order.removeprefix("-")]
        order = (key.desc if self.order.startswith("-") else key.asc)(nulls_last=True)
        return runs.filter(*map(_having, self.words)).order_by(order, "-pk")


def _having(word: str) -> Q:
    texts = [
        (f"{name}__icontains", word) for name in ("title", "note", "target", "target_title", "dataset__name")
    ]
    methods = [name for name, method in METHODS.items() if word.casefold() in method.title.casefold()]
    number = Q(pk=int(word)) if word.isdecimal() and len(word) < 10 else Q()
    return Q(*texts, _connector=Q.OR) | Q(method__in=methods) | number
