"""Connecting a database, browsing its tables, and making a dataset of one."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables
from django.views.decorators.http import require_POST

from trees.base.errors import InputError
from trees.forms.connections import ConnectionForm, RelationForm
from trees.models import Connection, Lookup
from trees.operations.datasets import connect_table
from trees.views.common import page_of, signed_in_user


def _connection(request: HttpRequest, pk: int) -> Connection:
    return get_object_or_404(Connection.objects.visible_to(request.user), pk=pk)


def index(request: HttpRequest) -> HttpResponse:
    connections = Connection.objects.visible_to(request.user).annotate(n_datasets=Count("datasets"))
    return render(request, "connections/index.html", {"page": page_of(request, connections.order_by("-pk"))})


@sensitive_post_parameters()
@sensitive_variables()
@permission_required("trees.add_connection", raise_exception=True)
def edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """Answers the page's script with JSON, as a page drawn anew would lose the typed password."""
    connection = Connection(owner=signed_in_user(request)) if pk is None else _connection(request, pk)
    if request.method != "POST":
        context = {"form": ConnectionForm(instance=connection), "connection": connection}
        return render(request, "connections/edit.html", context)
    form = ConnectionForm(request.POST, instance=connection)
    if not form.is_valid():
        return JsonResponse({"errors": form.errors}, status=400)
    if "test" not in request.POST or connection.is_cluster:  # the next page tests a cluster, in the worker
        return JsonResponse({"url": form.save().get_absolute_url()})
    try:
        n = len(connection.look()["tables"])
    except InputError as error:
        return JsonResponse({"errors": {"__all__": [str(error)]}}, status=400)
    return JsonResponse(
        {"message": f"Connected. This account sees {n:,} {pluralize(n, 'table or view,tables and views')}."}
    )


def browse(request: HttpRequest, pk: int) -> HttpResponse:
    connection = _connection(request, pk)
    # A query comes only by POST, so that no link can make someone run one.
    form = RelationForm(request.POST or {"table": request.GET.get("table", "")})
    table, query = form.relation
    if connection.is_cluster:
        return redirect(Lookup.objects.start(connection, table, query))
    try:
        answer = connection.look(table, query)
    except InputError as error:
        answer = {"error": str(error)}
    return _show(request, connection, form, answer)


def lookup(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Lookup.objects.visible_to(request.user), pk=pk)
    form = RelationForm({"table": job.table, "query": job.query})
    return _show(request, job.connection, form, job.answer or {"error": job.error}, job)


def _show(
    request: HttpRequest,
    connection: Connection,
    form: RelationForm,
    answer: dict[str, Any],
    job: Lookup | None = None,
) -> HttpResponse:
    context = {"connection": connection, "form": form, "answer": answer, "lookup": job}
    return render(request, "connections/browse.html", context)


@require_POST
def use(request: HttpRequest, pk: int) -> HttpResponse:
    form = RelationForm(request.POST)
    table, query = form.relation
    try:
        return redirect(
            connect_table(signed_in_user(request), pk, table, query, in_place=form["in_place"].data)
        )
    except InputError as error:
        messages.error(request, str(error))
        return redirect("connection", pk)


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    connection = _connection(request, pk)
    if request.method != "POST":
        datasets = connection.datasets.all()
        context = {
            "subject": connection,
            "n_snapshots": datasets.filter(in_place=False).count(),
            "in_place": datasets.filter(in_place=True).only("name", "connection"),
        }
        return render(request, "connections/delete.html", context)
    messages.success(request, f"Deleted “{connection}”.")
    connection.delete()
    return redirect("connections")
