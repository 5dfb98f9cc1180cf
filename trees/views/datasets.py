"""The list of datasets, and one dataset's preview."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.db.models import Count, Exists, F, OuterRef, PositiveBigIntegerField, Subquery, Sum
from django.db.models.functions import Coalesce
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from trees.forms.columns import ColumnForm, ColumnRowForm
from trees.forms.datasets import ReadOptionsForm
from trees.models import Access, Dataset, Run, Scoring, Share
from trees.views.common import PAGE_SIZE, find, page_of, require
from trees.views.home import RECENT_RUNS


def index(request: HttpRequest) -> HttpResponse:
    scored = Scoring.objects.filter(dataset=OuterRef("pk")).values("dataset").annotate(total=Sum("size"))
    runs = Run.objects.filter(dataset=OuterRef("pk"), experiment=None).values("dataset")
    datasets = (
        Dataset.objects.visible_to(request.user)
        .annotate(n_runs=Subquery(runs.annotate(n=Count("pk")).values("n")))
        .annotate(is_shared=Exists(Share.objects.filter(dataset=OuterRef("pk"))))
        .annotate(
            stored=F("size")
            + Coalesce(Subquery(scored.values("total")), 0, output_field=PositiveBigIntegerField())
        )
        .order_by("-pk")
    )
    return render(request, "datasets/index.html", {"page": page_of(request, datasets)})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find(request, Dataset, pk=pk)
    if request.method == "POST":
        require(dataset, Access.CHANGE)
    options_form = ReadOptionsForm(None, dataset)
    if not dataset.is_done:
        return render(request, "datasets/unread.html", {"dataset": dataset, "options_form": options_form})

    query = request.GET.get("q", "").strip()
    found = [pair for pair in enumerate(dataset.columns) if query.casefold() in pair[1]["name"].casefold()]
    page = page_of(request, found)
    data = request.POST if request.method == "POST" else None
    column_forms = [ColumnRowForm(data, dataset, position, column) for position, column in page]
    if data and all(form.is_valid() for form in column_forms):
        _correct(dataset, {form.column["name"]: form.correction for form in column_forms})
        to_edit = [form for form in column_forms if str(form.position) == data.get("edit")]
        to_edit += [form for form in column_forms if form.lacks_order and form.shown_level != "ordinal"]
        if to_edit:
            return redirect("dataset-column", dataset.pk, to_edit[0].position)
        if "continue" in data:
            return redirect("run-new", dataset.pk)
        messages.success(request, "Corrections saved. New runs will use them.")
        return redirect(request.get_full_path())

    context = {
        "dataset": dataset,
        "query": query,
        "page": page,
        "column_forms": column_forms,
        "has_errors": any(form.errors for form in column_forms),
        "names": [column["name"] for _, column in page],
        "head": [[row[position] for position, _ in page] for row in dataset.preview["head"]],
        "options_form": options_form,
        "runs": Run.objects.listed_for(request.user).filter(dataset=dataset)[:RECENT_RUNS],
    }
    return render(request, "datasets/preview.html", context)


def edit_column(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    dataset = find(request, Dataset, Access.CHANGE, pk=pk)
    if not dataset.is_done:
        return redirect(dataset)
    if position >= len(dataset.columns):
        raise Http404
    column = dataset.columns[position]
    back = reverse("dataset", args=[pk], query={"page": position // PAGE_SIZE + 1})
    form = ColumnForm(request.POST if request.method == "POST" else None, dataset, column)
    if "ordinal" in request.GET:
        form.initial["level"] = "ordinal"
    if not form.is_valid():
        return render(request, "datasets/edit_column.html", {"dataset": dataset, "form": form, "back": back})
    _correct(dataset, {column["name"]: form.parsed.model_dump(mode="json", exclude_defaults=True)})
    messages.success(request, f"Saved “{column['name']}”. New runs will use it.")
    return redirect(back)


def _correct(dataset: Dataset, changes: Mapping[str, Mapping[str, Any]]) -> None:
    corrections = {**dataset.corrections, **changes}
    dataset.corrections = {name: correction for name, correction in corrections.items() if correction}
    dataset.save(update_fields=["corrections"])


@require_POST
def read_again(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find(request, Dataset, Access.CHANGE, pk=pk)
    form = ReadOptionsForm(request.POST, dataset)
    if not form.is_valid():
        return render(request, "datasets/options.html", {"dataset": dataset, "options_form": form})
    dataset.restart(options=form.parsed.to_dict())
    return redirect(dataset)


def original(request: HttpRequest, pk: int) -> FileResponse:
    dataset = find(request, Dataset, Access.CHANGE, pk=pk)
    if not dataset.upload:
        raise Http404
    return FileResponse(
        dataset.upload.open("rb"),
        as_attachment=True,
        filename=dataset.name,
        content_type="application/octet-stream",
    )
