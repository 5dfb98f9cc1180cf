"""The list of datasets, and one dataset's preview."""

from django.contrib import messages
from django.db.models import Count, Exists, F, OuterRef, PositiveBigIntegerField, Subquery, Sum
from django.db.models.functions import Coalesce
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.base.errors import InputError
from trees.base.settings.columns import WORDS
from trees.forms.column_rows import ColumnRows
from trees.forms.columns import ColumnForm
from trees.forms.datasets import ReadOptionsForm
from trees.forms.fields import errors_beside_fields
from trees.forms.labels import on_one_line
from trees.models import Access, Dataset, Run, Scoring, Share
from trees.operations import datasets as operations
from trees.operations.jobs import find, require
from trees.views.common import PAGE_SIZE, page_of, signed_in_user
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


@never_cache  # or Back would show the corrections as they were before they were saved
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find(request.user, Dataset, pk=pk)
    if request.method == "POST":
        require(dataset, Access.CHANGE)
    options_form = ReadOptionsForm(None, dataset)
    if not dataset.is_done:
        warn_if_sent_too_soon(request)
        return render(request, "datasets/unread.html", {"dataset": dataset, "options_form": options_form})

    query = request.GET.get("q", "").strip()
    found = [pair for pair in enumerate(dataset.columns) if query.casefold() in pair[1]["name"].casefold()]
    page = page_of(request, found)
    rows = ColumnRows(request.POST, dataset, page)
    if request.method == "POST" and not rows.has_errors:
        try:
            operations.correct_columns(signed_in_user(request), pk, rows.corrections)
        except InputError as error:  # a new reading has begun just now
            messages.error(request, f"Nothing was saved. {error}")
            return redirect(dataset)
        if rows.to_edit is not None:
            return redirect("dataset-column", dataset.pk, rows.to_edit)
        if "continue" in request.POST:
            return redirect("run-new", dataset.pk)
        messages.success(request, "Corrections saved. New runs will use them.")
        return redirect(request.get_full_path())

    as_read = [pair for pair in page if "formula" not in pair[1]]
    context = {
        "dataset": dataset,
        "query": query,
        "page": page,
        "column_forms": rows.forms,
        "has_errors": rows.has_errors,
        "gone": rows.gone,
        "names": [column["name"] for _, column in as_read],
        "head": [[row[position] for position, _ in as_read] for row in dataset.preview["head"]],
        "options_form": options_form,
        "runs": Run.objects.listed_for(request.user).filter(dataset=dataset)[:RECENT_RUNS],
    }
    return render(request, "datasets/preview.html", context)


@never_cache
def edit_column(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    dataset = find(request.user, Dataset, Access.CHANGE, pk=pk)
    if not dataset.is_done:
        warn_if_sent_too_soon(request)
        return redirect(dataset)
    # A new reading may have moved the column since its page was opened.
    names = [on_one_line(column["name"]) for column in dataset.columns]
    if name := request.POST.get("name"):
        if name not in names:
            messages.error(
                request, f"Nothing was saved: the table was read again, and has no column “{name}”."
            )
            return redirect(dataset)
        position = names.index(name)
    if position >= len(names):
        raise Http404
    column = dataset.columns[position]
    back = reverse("dataset", args=[pk], query={"page": position // PAGE_SIZE + 1})
    form = ColumnForm(request.POST if request.method == "POST" else None, dataset, column)
    if "ordinal" in request.GET:
        form.initial["level"] = "ordinal"
    if form.is_valid():
        with errors_beside_fields(form):
            operations.correct_column(signed_in_user(request), pk, column["name"], form.correction)
            words = " Its title and labels show in every run." * bool(form.correction.keys() & WORDS)
            messages.success(request, f"Saved “{column['name']}”. New runs will use it.{words}")
            return redirect(back)
    return render(request, "datasets/edit_column.html", {"dataset": dataset, "form": form, "back": back})


def warn_if_sent_too_soon(request: HttpRequest) -> None:
    """For a form that was sent while its dataset has no table."""
    if request.method == "POST":
        messages.warning(request, "That was not saved or started, as the table must be read first.")


@require_POST
def read_again(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find(request.user, Dataset, Access.CHANGE, pk=pk)
    form = ReadOptionsForm(request.POST, dataset)
    if not form.is_valid():
        return render(request, "datasets/options.html", {"dataset": dataset, "options_form": form})
    return redirect(operations.read_again(signed_in_user(request), pk, form.parsed))


@require_POST
def count_every_row(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(operations.count_every_row(signed_in_user(request), pk))


def original(request: HttpRequest, pk: int) -> FileResponse:
    dataset = find(request.user, Dataset, Access.CHANGE, pk=pk)
    if not dataset.upload:
        raise Http404
    return FileResponse(
        dataset.whole_upload().open("rb"),
        as_attachment=True,
        filename=dataset.name,
        content_type="application/octet-stream",
    )
