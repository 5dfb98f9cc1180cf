"""Any two runs on one dataset side by side, and one run's method against the others."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from trees.analysis.labelling import labelled, labelled_class
from trees.analysis.result import Result
from trees.analysis.two_runs import TwoRuns
from trees.base.errors import InputError
from trees.forms.run_list import RunSearch
from trees.models import Comparison, Contest, Run, Status
from trees.operations.jobs import find
from trees.operations.runs import run_of_contest, start_comparison, start_contest
from trees.operations.waves import wave_datasets
from trees.reports.pages.two_runs_page import two_runs_context
from trees.views import nodes
from trees.views.common import PAGE_SIZE, nodes_asked, page_of, signed_in_user


def choices(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    """The context of a run's Compare tab."""
    others = Run.objects.listed_for(request.user).filter(dataset=run.dataset_id, status=Status.DONE)
    contest = Contest.objects.visible_to(request.user).filter(run=run).first()
    search = RunSearch(request.GET)
    page = page_of(request, search.found(others.exclude(pk=run.pk)))
    context: dict[str, Any] = {"page": page, "search": search, "contest": contest}
    context |= {
        "wave_datasets": wave_datasets(signed_in_user(request), run, result),
        "waves": Comparison.objects.visible_to(request.user)
        .filter(first=run)
        .exclude(dataset=run.dataset_id)[:PAGE_SIZE],
    }
    if not (contest and contest.is_done):
        return context
    from trees.analysis.contest import MethodComparison  # slow to import
    from trees.reports.pages.contest_page import contest_context

    compared = MethodComparison.from_dict(contest.content)
    focus = compared.focus and labelled_class(run.result_to_show(), compared.focus)
    return context | contest_context(replace(compared, focus=focus))


@require_POST
def start_methods(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(start_contest(signed_in_user(request), pk))


@require_POST
def open_method(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        return redirect(run_of_contest(signed_in_user(request), pk, request.POST.get("method", "")))
    except InputError as error:
        messages.error(request, f"No run was started. {error}")
        return redirect(find(request.user, Contest, pk=pk))


@require_POST
def start(request: HttpRequest, pk: int, other: int) -> HttpResponse:
    return redirect(start_comparison(signed_in_user(request), pk, other))


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = find(request.user, Comparison, pk=pk)
    context: dict[str, Any] = {"comparison": comparison}
    if comparison.is_done:
        first, second = comparison.first, comparison.second
        names = f"Run {first.pk}", f"Run {second.pk}"
        context |= two_runs_context(
            TwoRuns.from_dict(comparison.content),
            (labelled(first.result_to_show()), labelled(second.result_to_show())),
            names,
            nodes_asked(request),
        )
        context["node_urls"] = [nodes.url_of(run, 0) for run in (first, second)]
    return render(request, "comparisons/detail.html", context)
