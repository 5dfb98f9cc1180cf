"""Choosing a dataset's rows, making new columns, and trying either out as it is clicked or typed."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.base.errors import InputError
from trees.base.settings.preparation import MAX_CHARACTERS
from trees.base.variable import value_label
from trees.base.wording import LONGEST_TEXT, brief, count
from trees.expressions.errors import ExpressionError
from trees.forms.clicks.model import Offered
from trees.forms.clicks.writing import UNFINISHED, Writer
from trees.forms.expressions import BuilderWidget, ExpressionField, NewColumnForm, RowsForm
from trees.forms.fields import errors_beside_fields
from trees.models import Access, Dataset, Run
from trees.operations import preparing as operations
from trees.operations.jobs import find
from trees.views.common import signed_in_user
from trees.views.datasets import warn_if_sent_too_soon

# A column that is being made has no name yet. No form takes this one.
_UNNAMED = "\0"


@never_cache
def rows(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find(request.user, Dataset, Access.CHANGE, pk=pk)
    if not dataset.is_done:
        warn_if_sent_too_soon(request)
        return redirect(dataset)
    form = RowsForm(request.POST if request.method == "POST" else None, dataset)
    if "all" in request.POST or form.is_valid():
        where = "" if "all" in request.POST else form.cleaned_data["where"]
        with errors_beside_fields(form):
            operations.choose_rows(signed_in_user(request), pk, where)
            messages.success(request, f"Saved. New runs start from {'these' if where else 'all the'} rows.")
            return redirect(dataset)
    return render(request, "datasets/rows.html", {"dataset": dataset, "form": form})


@never_cache
def new_column(request: HttpRequest, pk: int) -> HttpResponse:
    """`?name=` is that of the one to change."""
    dataset, user = find(request.user, Dataset, Access.CHANGE, pk=pk), signed_in_user(request)
    if not dataset.is_done:
        warn_if_sent_too_soon(request)
        return redirect(dataset)
    asked = request.GET.get("name", "")
    was = asked if asked in dict(dataset.derived) else ""
    if "delete" in request.POST:
        try:
            operations.delete_column(user, pk, was)
            messages.success(request, f"Deleted “{asked}”. The runs that have it stay as they are.")
        except InputError as error:
            messages.error(request, f"“{asked}” was not deleted. {error}")
        return redirect(dataset)
    form = NewColumnForm(request.POST if request.method == "POST" else None, dataset, was)
    if form.is_valid():
        name, formula = form.cleaned_data["name"], form.cleaned_data["formula"]
        with errors_beside_fields(form):
            operations.derive_column(user, pk, name, formula, was=was, order=form.order)
            messages.success(request, f"Saved “{name}”. New runs can use it like any other column.")
            return redirect(dataset)
    return render(request, "datasets/new_column.html", {"dataset": dataset, "form": form, "was": was})


@require_POST
def keep_rows(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(operations.keep_rows(signed_in_user(request), pk))


@never_cache
def builder(request: HttpRequest, pk: int) -> HttpResponse:
    """For a builder's script. GET gives the columns, or one `column`'s values. POST tries an expression out.

    `kind` is condition, holdout or formula; `name` is the new column that is being changed; and `run` is one
    whose own new columns count too.
    """
    dataset = find(request.user, Dataset, Access.ANALYSE, pk=pk)
    if not dataset.is_done:
        raise Http404
    if (run := request.GET.get("run", "")).isdecimal():
        dataset = dataset.as_in(find(request.user, Run, pk=int(run[:18]), dataset=pk).settings)
    if request.method == "POST":
        return JsonResponse(_tried(request, dataset))
    if "column" in request.GET:
        return JsonResponse({"values": _values(dataset, request.GET["column"])})
    others = (column for column in dataset.columns if column["name"] != request.GET.get("name"))
    offers = [_offer(dataset, column) for column in others if len(column["name"]) <= LONGEST_TEXT]
    return JsonResponse({"columns": offers})


def _offer(dataset: Dataset, column: dict[str, Any]) -> dict[str, Any]:
    kind, ends = column["kind"], [column[key] for key in ("min", "max") if key in column]
    return {
        "name": column["name"],
        "title": brief(dataset.title_of(column)),
        "kind": kind,
        "isListed": "labels" in column,
        "isScale": kind != "text" and dataset.level_of(column) == "scale",
        "example": " to ".join(
            value_label(end // 1 if kind == "date" else float(f"{end:.6g}"), kind) for end in ends
        ),
    }


def _values(dataset: Dataset, name: str) -> list[dict[str, Any]]:
    column = next((each for each in dataset.columns if each["name"] == name), None)
    if column is None:
        raise Http404
    counts, labels = column["counts"], dataset.words.get(name, {}).get("labels", {})
    offered = Offered.of(column, dataset.corrections.get(name, {}))
    values: list[dict[str, Any]] = [
        {
            "value": value,
            "words": f"{value} = {labels[value]}" if value in labels else value,
            "count": count(counts[value]),
        }
        for value in offered.values
    ]
    n_missing = column["missing"] + sum(counts.values()) - sum(counts[value] for value in offered.values)
    return values + [{"value": None, "words": "(missing)", "count": count(n_missing)}] * offered.has_missing


def _tried(request: HttpRequest, dataset: Dataset) -> dict[str, Any]:
    from trees.forms.clicks.reading import clicks_of  # sqlglot is slow to import

    field = ExpressionField(is_condition=request.GET.get("kind") != "formula")
    field.dataset = dataset
    typed = BuilderWidget().value_from_datadict(request.POST, {}, "text")
    text, clicks = typed.text, None
    try:
        text = field.clean(typed)
        clicks = field.clicks or clicks_of(text, field.columns, is_condition=field.is_condition)
        context = _outcome(request, dataset, text, Writer(field.columns).order(clicks)) if text else {}
    except ValidationError as error:
        is_unfinished = getattr(error, "code", None) == UNFINISHED
        context = {"next" if is_unfinished else "problem": error.messages[0]}
    return {
        "text": text,
        "clicks": clicks and clicks.model_dump(),
        "isWrong": "problem" in context,
        "html": render_to_string("parts/tried.html", context),
    }


def _outcome(request: HttpRequest, dataset: Dataset, text: str, order: list[str]) -> dict[str, Any]:
    from trees.reports.pages.tried_page import column_context, condition_context, mistake_context

    kind, name = request.GET.get("kind"), request.GET.get("name") or _UNNAMED
    asked = dataset.preparation._replace(where=None)
    if kind == "formula":
        asked = asked._replace(derived=tuple({**dict(asked.derived), name: text}.items()))
    elif kind == "holdout":
        within = request.POST.get("within", "")[:MAX_CHARACTERS].strip()
        asked = asked._replace(where=within or None, holdout_where=text)
    else:
        asked = asked._replace(where=text)
    try:
        bench = dataset.bench(asked)
    except InputError as error:
        if isinstance(error, ExpressionError) and error.text == text:
            return mistake_context(error)
        message, path = error.problems[0]
        return {
            "problem": f"In {f'the new column “{path[1]}”' if path[1:] else 'the choice of rows'}: {message}"
        }
    if not bench.table.n_rows:
        return {"next": "It has no mistake. The rows are in the database, so only a run counts them."}
    n_rows = max(dataset.n_rows or 0, bench.table.n_rows)
    return (
        column_context(bench, name, n_rows, order) if kind == "formula" else condition_context(bench, n_rows)
    )
