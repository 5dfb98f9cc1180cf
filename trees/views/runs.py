"""Starting a run, following it, and taking its result away."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from trees.analysis.result import Result
from trees.exports.judging_page import judging_context
from trees.exports.page import result_context
from trees.forms.runs import RunForm
from trees.models import Dataset, Run, Status
from trees.views.common import page_of, signed_in_user


class Tab(NamedTuple):
    """One page of a finished run."""

    title: str
    template: str
    context: Callable[[HttpRequest, Result], dict[str, Any]]


def _judging(request: HttpRequest, result: Result) -> dict[str, Any]:
    classes = {str(code): code for code in range(len(result.tree.root.summary.counts))}
    return judging_context(result, classes.get(request.GET.get("class", ""), result.focus))


# By the last part of the URL.
TABS = {
    "": Tab("Trees", "result/result.html", lambda _, result: result_context(result)),
    "judging": Tab("Judging", "result/judging.html", _judging),
}


def index(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """All of the user's runs, or those of the dataset `pk`."""
    runs, dataset = Run.objects.visible_to(request.user), None
    if pk is not None:
        dataset = get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk)
        runs = runs.filter(dataset=dataset)
    return render(request, "runs/index.html", {"page": page_of(request, runs), "dataset": dataset})


def new(request: HttpRequest, pk: int) -> HttpResponse:
    return _start(request, get_object_or_404(Dataset.objects.visible_to(request.user), pk=pk), {})


def again(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk)
    return _start(request, run.dataset, run.settings)


def detail(request: HttpRequest, pk: int, tab: str = "") -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk)
    if not run.is_done:
        return render(request, "runs/detail.html", {"run": run})
    url, shown = run.get_absolute_url(), TABS[tab]
    context = shown.context(request, Result.from_dict(run.result_dict()))
    tabs = [(f"{url}{slug}/" if slug else url, each) for slug, each in TABS.items()]
    return render(
        request, "runs/detail.html", {**context, "run": run, "tab": shown, "tabs": tabs, "trees_url": url}
    )


def download_settings(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk)
    return _attachment(run.summary.get("settings", run.settings), f"run-{pk}-settings.json", indent=2)


def download_result(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible_to(request.user), pk=pk, status=Status.DONE)
    return _attachment(run.result_dict(), f"run-{pk}-result.json", indent=None)


def _start(request: HttpRequest, dataset: Dataset, earlier: Mapping[str, Any]) -> HttpResponse:
    if not dataset.is_done:
        return redirect(dataset)
    if request.method == "GET" and "target" in request.GET:
        # The page asks for the parts that follow the target.
        return render(
            request,
            "parts/target.html",
            {"dataset": dataset, "form": RunForm(None, dataset, earlier, request.GET)},
        )
    form = RunForm(request.POST if request.method == "POST" else None, dataset, earlier)
    if not form.is_valid():
        return render(request, "runs/new.html", {"dataset": dataset, "form": form})
    return redirect(Run.objects.start(dataset, signed_in_user(request), form.parsed))


def _attachment(values: Mapping[str, Any], name: str, indent: int | None) -> HttpResponse:
    return JsonResponse(
        values,
        json_dumps_params={"ensure_ascii": False, "indent": indent},
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
