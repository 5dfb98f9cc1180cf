"""One node of a finished run: its panel, its rows, its name and its edits.

`side` is the position of the node's tree on the page. The tree to use is always the first.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from trees.analysis.labelling import labelled
from trees.base.errors import InputError
from trees.base.progress import no_progress
from trees.base.settings import Edit
from trees.forms.edits import EditForm, costs_context
from trees.models import Access, Extract, Run
from trees.models.extract import is_quick, write_node_rows
from trees.operations.history import switch_version
from trees.operations.jobs import find
from trees.operations.nodes import MAX_NAME, FoundNode, bins_for, edit_node, find_node, name_node
from trees.operations.quotas import within_quota
from trees.reports.origins import named_trees
from trees.reports.pages.node_page import node_context
from trees.views.common import file_of, signed_in_user


def url_of(run: Run, side: int) -> str:
    """The address of a tree's panels, less the node's id."""
    return reverse("node", args=[run.pk, side, 0]).removesuffix("0/")


def panel(request: HttpRequest, pk: int, side: int, node: int) -> HttpResponse:
    found = find_node(signed_in_user(request), pk, node, side=side)
    run, result, has_full = found.run, labelled(found.result), found.result.full is not None
    tree = named_trees(result)[side][1].tree
    stored = run.candidates_in("full" if has_full and side == 0 else "sampled", node)
    shown = found.node._replace(candidates=found.result.read_candidates(stored))
    context = node_context(result, side, shown, all_candidates="all" in request.GET)
    if not run.is_done:  # its early tree can only be looked at
        return render(request, "result/node.html", context)
    context |= {"run": run, "side": side, "has_full": has_full, "max_name": MAX_NAME}
    if found.is_editable and run.may_analyse:
        context |= {
            "can_edit": True,
            "predictors": tree.predictors,
            "present": shown.split.predictor if shown.split else None,
            "costs": costs_context(found.tree, tree.target.labels),
        }
    return render(request, "result/node.html", context)


def rows(request: HttpRequest, pk: int, side: int, node: int) -> HttpResponseBase:
    run = find_node(signed_in_user(request), pk, node, Access.ANALYSE, side).run
    if run.lacks_its_rows or run.dataset.in_place:
        raise Http404
    name = f"run-{pk}-node-{node}.csv"
    try:
        run.hold_to_reading()
        if is_quick(run.dataset):
            with TemporaryDirectory() as folder:
                write_node_rows(run, side, node, Path(folder, name), no_progress)
                return FileResponse(Path(folder, name).open("rb"), as_attachment=True)
    except InputError as error:
        return render(request, "runs/no_rows.html", {"run": run, "reason": error}, status=409)
    with within_quota(signed_in_user(request), run.dataset.owner):
        started = Extract.objects.start(run, side, node, signed_in_user(request))
    return file_of(request, started, name) if started.is_done else redirect(started)


def extract(request: HttpRequest, pk: int) -> HttpResponse:
    found = find(request.user, Extract, Access.ANALYSE, pk=pk)
    context = {
        "extract": found,
        "file_url": reverse("node-rows", args=[found.run_id, found.side, found.node]),
        "node_url": f"{reverse('run', args=[found.run_id])}#node-{found.side}-{found.node}",
    }
    return render(request, "extract.html", context)


@require_POST
def name(request: HttpRequest, pk: int, node: int) -> HttpResponse:
    try:
        return JsonResponse(
            {"name": name_node(signed_in_user(request), pk, node, request.POST.get("name", ""))}
        )
    except InputError as error:
        return _refusal(str(error))


@require_POST
def edit(request: HttpRequest, pk: int, node: int) -> HttpResponse:
    found = find_node(signed_in_user(request), pk, node, Access.ANALYSE)
    if not found.is_editable:
        raise Http404
    form = EditForm(request.POST, found.tree, found.node)
    if not form.is_valid():
        return _refusal(*(str(reason) for errors in form.errors.values() for reason in errors))
    try:
        if "preview" in request.POST:
            return _preview(found, form.edit, request.POST["preview"])
        version = edit_node(found, form.edit)
    except InputError as error:
        return _refusal(str(error))
    # An edit renumbers only the nodes after its own.
    url = f"{version.get_absolute_url()}#node-0-{node}"
    return JsonResponse({"status": reverse("run-status", args=[version.pk]), "url": url})


@require_POST
def switch(request: HttpRequest, pk: int, other: int) -> HttpResponse:
    return redirect(switch_version(signed_in_user(request), pk, other))


def _preview(found: FoundNode, edit: Edit, shape: str) -> HttpResponse:
    """The page asks again for as long as the bins are being counted."""
    from trees.growing.bins import Bins  # it needs the kernels, which other pages do not
    from trees.reports.pages.preview_page import preview

    counted = bins_for(found, edit)
    if counted.is_unfinished:
        return JsonResponse({"waiting": counted.doing})
    if not counted.is_done:
        return _refusal(counted.error or "The counting was cancelled.")
    bins = Bins(counted.content, found.tree, found.result.settings, counted.predictor)
    return JsonResponse(preview(bins, found.result, edit, shape))


def _refusal(*reasons: str) -> HttpResponse:
    return JsonResponse({"error": " ".join(dict.fromkeys(reasons))}, status=400)
