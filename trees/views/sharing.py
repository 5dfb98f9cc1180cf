"""Opening a dataset to other people, and closing it again."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from trees.forms.sharing import AccessForm, ShareForm
from trees.models import Access, Dataset
from trees.operations.jobs import find


def index(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = find(request.user, Dataset, Access.CHANGE, pk=pk)
    form = ShareForm(request.POST if request.method == "POST" else None, dataset)
    if form.is_valid():
        form.save()
        return redirect("dataset-sharing", pk)
    context = {"dataset": dataset, "form": form, "shares": dataset.shares.select_related("user", "group")}
    return render(request, "datasets/sharing.html", context)


@require_POST
def change(request: HttpRequest, pk: int, share: int) -> HttpResponse:
    found = get_object_or_404(find(request.user, Dataset, Access.CHANGE, pk=pk).shares, pk=share)
    form = AccessForm(request.POST)
    if "revoke" in request.POST:
        messages.success(request, f"No longer shared with {found}.")
        found.delete()
    elif form.is_valid():
        found.access = form.cleaned_data["access"]
        found.save(update_fields=["access"])
    return redirect("dataset-sharing", pk)
