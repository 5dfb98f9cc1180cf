"""The list of datasets, and one dataset's preview."""

from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from trees.forms.datasets import ColumnForm, ReadOptionsForm
from trees.models import Dataset, Run
from trees.views.common import page_of
from trees.views.home import RECENT_RUNS


def index(request: HttpRequest) -> HttpResponse:
    datasets = Dataset.objects.visible_to(request.user).annotate(n_runs=Count("runs")).order_by("-pk")
    return render(request, "datasets/index.html", {"page": page_of(request, datasets)})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk)
    options_form = ReadOptionsForm(None, dataset)
    if not dataset.is_done:
        return render(request, "datasets/unread.html", {"dataset": dataset, "options_form": options_form})

    query = request.GET.get("q", "").strip()
    found = [pair for pair in enumerate(dataset.columns) if query.casefold() in pair[1]["name"].casefold()]
    page = page_of(request, found)
    data = request.POST if request.method == "POST" else None
    column_forms = [ColumnForm(data, dataset, position, column) for position, column in page]
    if data and all(form.is_valid() for form in column_forms):
        corrections = dataset.corrections | {form.column["name"]: form.correction for form in column_forms}
        dataset.corrections = {name: correction for name, correction in corrections.items() if correction}
        dataset.save(update_fields=["corrections"])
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
        "head": [[row[position] for position, _ in page] for row in dataset.preview["head"]],
        "options_form": options_form,
        "runs": Run.objects.visible_to(request.user).filter(dataset=dataset)[:RECENT_RUNS],
    }
    return render(request, "datasets/preview.html", context)


@require_POST
def read_again(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk)
    form = ReadOptionsForm(request.POST, dataset)
    if not form.is_valid():
        return render(request, "datasets/options.html", {"dataset": dataset, "options_form": form})
    dataset.restart(options=form.parsed.to_dict())
    return redirect(dataset)


def original(request: HttpRequest, pk: int) -> FileResponse:
    dataset = get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk)
    if not dataset.upload:
        raise Http404
    return FileResponse(
        dataset.upload.open("rb"),
        as_attachment=True,
        filename=dataset.name,
        content_type="application/octet-stream",
    )
