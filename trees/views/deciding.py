"""The profile in a run's Segments tab, and its Decision tab."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from trees.analysis.labelling import labelled
from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.forms.deciding import ProfileForm, ProfitsForm
from trees.forms.labels import on_one_line
from trees.models import Access, Profiling, Run, Status
from trees.operations.deciding import columns_to_profile, cut_after, profile_run
from trees.operations.jobs import find
from trees.reports.pages.decision_page import decision_context, profile_context
from trees.tree.profits import n_selected
from trees.views.common import for_class, segments_page, signed_in_user


def profile_section(request: HttpRequest, run: Run, part: slice) -> dict[str, Any]:
    job = Profiling.objects.visible_to(request.user).filter(run=run).first()
    context: dict[str, Any] = {"profiling": job}
    if run.profile:
        result = run.with_profile(run.result_to_show())
        context["profile"] = profile_context(labelled(for_class(request, result)), part)
    if run.may_change and not run.is_outdated:
        # An edited version starts from the columns of an earlier one.
        versions = Profiling.objects.filter(run__in=[run.previous_id, run.original_id]).order_by("run")
        asked = job or versions.last()
        ticked = set(asked.columns if asked else ())
        context["profile_columns"] = [
            (on_one_line(name), title, name in ticked) for name, title in columns_to_profile(run).items()
        ]
    return context


@require_POST
def profile(request: HttpRequest, pk: int) -> HttpResponse:
    run = find(request.user, Run, Access.CHANGE, pk=pk, status=Status.DONE)
    form = ProfileForm(request.POST, columns_to_profile(run))
    segments = reverse("run-segments", args=[pk], query=request.GET)  # at the page that was open
    try:
        if not form.is_valid():
            raise InputError("The dataset’s columns have changed. Choose them again.")
        if not (form.cleaned_data["columns"] or run.profile):
            messages.info(request, "Tick the columns to profile the segments on.")
            return redirect(segments)
        profile_run(signed_in_user(request), pk, form.cleaned_data["columns"])
    except InputError as error:
        messages.error(request, str(error))
        return redirect(segments)
    return redirect(f"{segments}#profile")


def decision_tab(request: HttpRequest, run: Run, result: Result) -> dict[str, Any]:
    """After a POST, the form has what was typed, with its errors."""
    sent = request.POST if request.method == "POST" else None
    form = ProfitsForm(sent, run.result_to_show()) if run.may_change else None
    if not result.tree.policy:
        return {"form": form}
    page, part = segments_page(request, len(result.tree.leaves), start_at=n_selected(result.tree))
    return {"form": form, "decision": decision_context(result, part), "page": page}


@require_POST
def cutoff(request: HttpRequest, pk: int) -> HttpResponse:
    node = request.POST.get("node", "")
    try:
        cut_after(signed_in_user(request), pk, int(node) if node.isdecimal() and len(node) < 10 else None)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("run-decision", pk)
