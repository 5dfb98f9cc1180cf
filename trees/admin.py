"""Connections, datasets, runs and experiments in Django's admin: to find, inspect, cancel and delete."""

from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat

from trees.models import Connection, Dataset, Experiment, Job, Run, Timing, Tree

_LIFE_CYCLE = ("owner", "status", "error", "attempts", "created", "started", "ended")


class _NotAddable:
    def has_add_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class JobAdmin(_NotAddable, admin.ModelAdmin):  # type: ignore[type-arg]
    actions = ("cancel",)
    list_filter = ("status", ("owner", admin.RelatedOnlyFieldListFilter), "created")
    view_on_site = False  # the pages show a job to its owner alone

    def save_model(self, request: HttpRequest, obj: Job, form: Any, change: bool) -> None:
        # Saving every field would undo what a worker wrote meanwhile.
        obj.save(update_fields=form.changed_data)

    @admin.action(description="Cancel selected %(verbose_name_plural)s", permissions=["change"])
    def cancel(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        for job in queryset:
            job.cancel()


@admin.register(Connection)
class ConnectionAdmin(_NotAddable, admin.ModelAdmin):  # type: ignore[type-arg]
    """The address and the owner are fixed here, or staff could turn a stored password to their own use."""

    list_display = ("name", "owner", "engine", "location", "created")
    list_filter = ("engine", ("owner", admin.RelatedOnlyFieldListFilter))
    search_fields = ("name", "host", "database", "owner__username")
    readonly_fields = ("owner", "engine", "location", "tls", "created")
    fields = ("name", *readonly_fields)
    view_on_site = False


@admin.register(Dataset)
class DatasetAdmin(JobAdmin):
    list_display = ("name", "owner", "status", "n_rows", "n_columns", "stored", "created")
    search_fields = ("name", "owner__username")
    readonly_fields = (
        *("connection", "table", "query", "in_place"),
        *("n_rows", "n_columns", "stored", "folder", "options", "corrections"),
        *_LIFE_CYCLE,
    )
    fields = ("name", *readonly_fields)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return Dataset.objects.brief()

    @admin.display(description="size", ordering="size")
    def stored(self, dataset: Dataset) -> str:
        return filesizeformat(dataset.size)


class TreeInline(_NotAddable, admin.TabularInline):  # type: ignore[type-arg]
    model = Tree
    fields = readonly_fields = ("kind", "n_nodes")
    can_delete = False


class TimingInline(_NotAddable, admin.TabularInline):  # type: ignore[type-arg]
    model = Timing
    fields = readonly_fields = ("kind", "stage", "seconds")
    can_delete = False


@admin.register(Run)
class RunAdmin(JobAdmin):
    list_display = ("__str__", "dataset", "owner", "status", "rate", "verdict", "created")
    list_filter = (*JobAdmin.list_filter, "verdict")  # type: ignore[assignment]
    search_fields = ("target", "dataset__name", "owner__username")
    fields = readonly_fields = ("dataset", "settings", "verdict", "splits_kept", *_LIFE_CYCLE)
    inlines = (TreeInline, TimingInline)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return Run.objects.with_dataset().select_related("owner")


@admin.register(Experiment)
class ExperimentAdmin(JobAdmin):
    list_display = ("__str__", "dataset", "owner", "status", "created")
    search_fields = ("dataset__name", "owner__username")
    fields = readonly_fields = ("dataset", "settings", "plan", "seconds", *_LIFE_CYCLE)
