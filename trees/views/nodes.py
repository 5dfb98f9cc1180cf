"""One node of a finished run: its panel, its rows, its name and its edits.

`side` is the position of the node's tree on the page. The tree to use is always the first.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from django import forms
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.progress import no_progress
from trees.forms.edits import MAX_NAME, EditForm, NameForm
from trees.models import Access, Extract, Run, Status
from trees.models.extract import is_quick, write_node_rows
from trees.reports.pages.node_page import node_context
from trees.reports.verdict import named_trees
from trees.tree.nodes import Node, Tree
from trees.tree.nodes_json import candidate_from_dict
from trees.views.common import file_of, find, signed_in_user


def url_of(run: Run, side: int) -> str:
    """The address of a tree's panels, less the node's id."""
    return reverse("node", args=[run.pk, side, 0]).removesuffix("0/")


def panel(request: HttpRequest, pk: int, side: int, node: int) -> HttpResponse:
    run, result, tree, found = _find(request, pk, side, node)
    is_full = side == 0 and result.full is not None
    positions = {predictor.name: i for i, predictor in enumerate(tree.predictors)}
    stored = run.rivals_in(node, sampled=not is_full)
    found = replace(found, candidates=tuple(candidate_from_dict(each, positions) for each in stored))
    context = node_context(result, side, found, all_rivals="all" in request.GET)
    context |= {"run": run, "side": side, "has_full": result.full is not None, "max_name": MAX_NAME}
    if is_full and run.may_analyse and not run.is_on_subset:
        context |= {"form": EditForm(None, tree, found), "predictors": tree.predictors}
    return render(request, "result/node.html", context)


def rows(request: HttpRequest, pk: int, side: int, node: int) -> HttpResponseBase:
    run, *_ = _find(request, pk, side, node, Access.ANALYSE)
    if run.is_on_subset or run.dataset.in_place:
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
    started = Extract.objects.start(run, side, node, signed_in_user(request))
    return file_of(request, started, name) if started.is_done else redirect(started)


def extract(request: HttpRequest, pk: int) -> HttpResponse:
    found = find(request, Extract, Access.ANALYSE, pk=pk)
    context = {
        "extract": found,
        "file_url": reverse("node-rows", args=[found.run_id, found.side, found.node]),
        "node_url": f"{reverse('run', args=[found.run_id])}#node-{found.side}-{found.node}",
    }
    return render(request, "extract.html", context)


@require_POST
def name(request: HttpRequest, pk: int, node: int) -> HttpResponse:
    run, *_ = _find(request, pk, 0, node, Access.CHANGE)
    form = NameForm(request.POST)
    if not form.is_valid():
        return _refusal(form)
    run.name_node(node, form.cleaned_data["name"])
    return JsonResponse(form.cleaned_data)


@require_POST
def edit(request: HttpRequest, pk: int, node: int) -> HttpResponse:
    run, result, tree, found = _find(request, pk, 0, node, Access.ANALYSE)
    if run.is_on_subset or not result.full:
        raise Http404
    form = EditForm(request.POST, tree, found)
    if not form.is_valid():
        return _refusal(form)
    try:
        version = run.edit(signed_in_user(request), form.edit, form.words)
    except InputError as error:
        return JsonResponse({"error": str(error)}, status=400)
    # An edit renumbers only the nodes after its own.
    url = f"{version.get_absolute_url()}#node-0-{node}"
    return JsonResponse({"status": reverse("run-status", args=[version.pk]), "url": url})


@require_POST
def switch(request: HttpRequest, pk: int, other: int) -> HttpResponse:
    """To another version of the tree, as Undo does."""
    run = find(request, Run, Access.ANALYSE, pk=pk)
    version = find(request, Run, pk=other, dataset=run.dataset_id, status=Status.DONE)
    run.leave_for(version, signed_in_user(request))
    return redirect(version)


def _find(
    request: HttpRequest, pk: int, side: int, node: int, needed: Access = Access.VIEW
) -> tuple[Run, Result, Tree, Node]:
    run = find(request, Run, needed, pk=pk, status=Status.DONE)
    result = run.result(rivals=False)
    try:
        tree = named_trees(result)[side][1].tree
        return run, result, tree, tree.nodes[node]
    except IndexError:
        raise Http404 from None


def _refusal(form: forms.Form) -> HttpResponse:
    reasons = dict.fromkeys(str(reason) for errors in form.errors.values() for reason in errors)
    return JsonResponse({"error": " ".join(reasons)}, status=400)
