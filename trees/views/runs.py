"""Starting a run, following it, and taking its result away."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.analysis.labelling import labelled
from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.forms.deciding import ProfitsForm
from trees.forms.fields import errors_beside_fields
from trees.forms.run_list import DescriptionForm, RunSearch
from trees.forms.runs import RunForm
from trees.growing.settings import Settings
from trees.models import Access, Audit, Dataset, Resampling, Run, Status
from trees.operations.deciding import set_profits
from trees.operations.describing import choose_class, describe_run
from trees.operations.history import history_of
from trees.operations.jobs import find
from trees.operations.nodes import MAX_NAME
from trees.operations.runs import (
    audit_run,
    compare_with_sample,
    prune_run,
    repeat_run,
    resample_run,
    start_run,
    verify_run,
)
from trees.reports.origins import named_trees, sample_note
from trees.reports.pages.assessment_page import assessment_context
from trees.reports.pages.audit_page import audit_context, in_words
from trees.reports.pages.page import result_context, segments_context, steps
from trees.reports.wording import weighting_note
from trees.views import comparisons, deciding, exports, nodes, scorings
from trees.views.common import file_of, for_class, nodes_asked, page_of, segments_page, signed_in_user
from trees.views.datasets import warn_if_sent_too_soon


class Tab(NamedTuple):
    """One page of a finished run."""

    title: str
    template: str
    context: Callable[[HttpRequest, Run, Result], dict[str, Any]]
    needs_sample: bool = False
    needs: Access = Access.VIEW
    is_folded: bool = False  # into the run's menu, and a tab only while it is open


def _trees(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    return result_context(result, nodes_asked(request)) | {
        "node_urls": [nodes.url_of(run, side) for side in (0, 1)]
    }


def _early_tree(request: HttpRequest, run: Run) -> dict[str, Any]:
    """What a run has to show before it is done, or after it has failed."""
    if not run.early_tree:
        return {}
    result = labelled(run.result_to_show())
    return _trees(request, run, result) | {"steps": steps(result, Settings.parse(run.settings))}


def _segments(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    page, part = segments_page(request, len(result.tree.leaves))
    return (
        segments_context(result, part)
        | {"max_name": MAX_NAME, "page": page}
        | deciding.profile_section(request, run, part)
    )


def _assessment(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    can_prune = run.may_analyse and not run.lacks_its_rows
    page, part = segments_page(request, max(len(grown.tree.leaves) for _, grown in named_trees(result)))
    return assessment_context(result, result.focus, part) | {
        "page": page,
        "can_prune": can_prune,
        "resampling": Resampling.objects.visible_to(request.user).filter(run=run).first(),
    }


def _audit(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    audit = Audit.objects.visible_to(request.user).filter(run=run).first()
    shown = audit_context(in_words(audit.content, run.result_to_show())) if audit and audit.is_done else {}
    return {"audit": audit, "sample_note": sample_note(result), **shown}


# By the last part of the URL.
TABS = {
    "": Tab("Trees", "result/result.html", _trees),
    "segments": Tab("Segments", "result/segments.html", _segments),
    "decision": Tab("Decision", "result/decision.html", deciding.decision_tab),
    "validation": Tab("Validation", "result/assessment.html", _assessment),
    "score": Tab("Score", "scorings/choices.html", scorings.choices),
    "export": Tab("Export", "result/export.html", exports.choices),
    "compare": Tab(
        "Compare", "comparisons/choices.html", comparisons.choices, needs=Access.ANALYSE, is_folded=True
    ),
    "audit": Tab("Sample audit", "result/audit.html", _audit, needs_sample=True, is_folded=True),
}


def index(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """All of the user's runs, or those of the dataset `pk`."""
    runs, dataset = Run.objects.listed_for(request.user), None
    if pk is not None:
        dataset = find(request.user, Dataset, pk=pk)
        runs = runs.filter(dataset=dataset)
    search = RunSearch(request.GET)
    context = {"page": page_of(request, search.found(runs)), "dataset": dataset, "search": search}
    return render(request, "runs/index.html", context)


def describe(request: HttpRequest, pk: int) -> HttpResponse:
    run = find(request.user, Run, Access.CHANGE, pk=pk)
    sent = request.POST if request.method == "POST" else None
    form = DescriptionForm(sent, initial={"title": run.title, "note": run.note})
    if form.is_valid():
        return redirect(describe_run(signed_in_user(request), pk, **form.cleaned_data))
    return render(request, "runs/describe.html", {"run": run, "form": form})


@require_POST
def set_class(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        choose_class(signed_in_user(request), pk, request.POST.get("class", ""))
    except InputError as error:
        messages.error(request, str(error))
    tab = request.POST.get("tab")
    return redirect(f"run-{tab}" if tab and tab in TABS else "run", pk)


@require_POST
def profits(request: HttpRequest, pk: int) -> HttpResponse:
    run = find(request.user, Run, Access.CHANGE, pk=pk, status=Status.DONE)
    form = ProfitsForm(request.POST, run.result_to_show())
    if not form.is_valid():
        return _page(request, pk, "decision")  # which Back can show again, as it may be cached
    set_profits(
        signed_in_user(request), pk, form.profits, form.cleaned_data["cutoff"] if form.profits else None
    )
    return redirect("run-decision", pk)


def new(request: HttpRequest, pk: int) -> HttpResponse:
    return _start(request, find(request.user, Dataset, Access.ANALYSE, pk=pk))


def again(request: HttpRequest, pk: int) -> HttpResponse:
    run = find(request.user, Run, Access.ANALYSE, pk=pk)
    return _start(request, run.dataset, run)


@never_cache  # or Back and Forward would show the names as they were before they were typed
def detail(request: HttpRequest, pk: int, tab: str = "") -> HttpResponse:
    return _page(request, pk, tab)


def _page(request: HttpRequest, pk: int, tab: str) -> HttpResponse:
    run = find(request.user, Run, pk=pk)
    if not run.is_done:
        return render(request, "runs/detail.html", {"run": run, **_early_tree(request, run)})
    has_sample = run.rate and not run.lacks_its_rows
    offered = {
        slug: each
        for slug, each in TABS.items()
        if (has_sample or not each.needs_sample) and run.access >= each.needs
    }
    if run.is_first_look or run.is_imported:
        offered.pop("compare", None)
    if tab not in offered:
        raise Http404
    url, shown = run.get_absolute_url(), offered[tab]
    stored = run.result_to_show()
    if stored.focus is None:  # profits are by class
        del offered["decision"]
        if tab == "decision":
            raise Http404
    result = labelled(for_class(request, stored))
    context = shown.context(request, run, result) | {"weighting": weighting_note(result.settings)}
    context["history"] = history_of(run, stored)
    query = "" if result.focus == stored.focus else f"?class={result.focus}"
    context |= {"classes": result.tree.target.labels, "focus": result.focus}
    context["can_resample"] = run.may_analyse and result.full and not run.lacks_its_rows
    context |= {"class_query": query, "tab_slug": tab}
    tabs = [((f"{url}{slug}/" if slug else url) + query, each) for slug, each in offered.items()]
    return render(
        request,
        "runs/detail.html",
        {**context, "run": run, "tab": shown, "tabs": tabs, "trees_url": url + query},
    )


@require_POST
def verify(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(verify_run(signed_in_user(request), pk))


@require_POST
def add_sample(request: HttpRequest, pk: int) -> HttpResponse:
    return _follow_up(request, pk, compare_with_sample)


@require_POST
def prune(request: HttpRequest, pk: int) -> HttpResponse:
    return _follow_up(request, pk, partial(prune_run, step=request.POST.get("step", "")))


@require_POST
def resample(request: HttpRequest, pk: int) -> HttpResponse:
    return _follow_up(request, pk, resample_run)


@require_POST
def start_audit(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(audit_run(signed_in_user(request), pk))


def download_sample(request: HttpRequest, pk: int) -> HttpResponseBase:
    audit = find(request.user, Audit, Access.ANALYSE, run=pk, status=Status.DONE)
    return file_of(request, audit, f"run-{pk}-sample.csv")


def download_settings(request: HttpRequest, pk: int) -> HttpResponse:
    run = find(request.user, Run, pk=pk)
    return JsonResponse(
        run.resolved_settings,
        json_dumps_params={"ensure_ascii": False, "indent": 2},
        headers={"Content-Disposition": content_disposition_header(True, f"run-{pk}-settings.json")},
    )


def _follow_up(request: HttpRequest, pk: int, start: Callable[[User, int], Run | Resampling]) -> HttpResponse:
    """Work that one click starts has no form to show a refusal in."""
    try:
        return redirect(start(signed_in_user(request), pk))
    except InputError as error:
        messages.error(request, f"No run was started. {error}")
        return redirect("run", pk)


def _start(request: HttpRequest, dataset: Dataset, repeated: Run | None = None) -> HttpResponse:
    if not dataset.is_done:
        warn_if_sent_too_soon(request)
        return redirect(dataset)
    earlier = repeated.unedited_settings if repeated else {}
    if repeated and repeated.experiment:
        # A row's own settings state every column's level, which would then hold in any role.
        earlier["columns"] = repeated.experiment.settings["columns"]
    if request.method == "GET" and "target" in request.GET:
        # The page asks for the parts that follow the target.
        return render(
            request,
            "parts/target.html",
            {"dataset": dataset, "form": RunForm(None, dataset, earlier, request.GET)},
        )
    form = RunForm(request.POST if request.method == "POST" else None, dataset, earlier)
    if "redraw" not in request.POST and form.is_valid():
        with errors_beside_fields(form):
            if repeated:
                return redirect(repeat_run(signed_in_user(request), repeated.pk, form.parsed))
            return redirect(start_run(signed_in_user(request), dataset.pk, form.parsed))
    edited = repeated if repeated and repeated.n_edits else None
    return render(
        request, "runs/new.html", {"dataset": dataset, "form": form, "edited": edited, "repeated": repeated}
    )
