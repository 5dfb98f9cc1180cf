"""Django's admin. It shows what exists and whose it is, and never rows, trees or passwords."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import filesizeformat
from django.urls import URLPattern, path

from trees.models import Connection, Dataset, Experiment, Job, Quota, Run, Scoring, Storage, storage
from trees.models.deletion import going_with
from trees.models.job import UNSUCCESSFUL

_LIFE_CYCLE = ("owner", "status", "error", "attempts", "created", "started", "ended")


class _NotAddable:
    def has_add_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class CountingAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Confirms a deletion with counts. Django's own list would load a tree once for each of its nodes."""

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        chosen = {each.pk: str(each) for each in objs}
        counts, forbidden = {str(self.opts.verbose_name_plural): len(chosen)}, set[str]()
        for noun, rows in going_with(self.model, list(chosen)).items():
            if n := rows.count():
                counts[f"{noun}s"] = n
                site, model = self.admin_site, rows.model
                if site.is_registered(model) and not site.get_model_admin(model).has_delete_permission(
                    request
                ):
                    forbidden.add(noun)
        return list(chosen.values()), counts, forbidden, []


admin.site.unregister(User)


@admin.register(User)
class UserAdmin(CountingAdmin, auth_admin.UserAdmin):  # type: ignore[type-arg]
    """Accounts. Deleting one deletes all that it owns."""

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        # One by one, as a cascade would hold every dataset's preview at once.
        for dataset in Dataset.objects.filter(owner=obj).brief():
            dataset.delete()
        obj.delete()

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            self.delete_model(request, user)


class OwnerForm(forms.Form):
    """Asks whom to reassign something to."""

    owner = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("username"), label="New owner"
    )


class OwnedAdmin(_NotAddable, CountingAdmin):
    """Lists what users own, which staff can reassign but not add."""

    actions: tuple[str, ...] = ("reassign",)
    view_on_site = False  # staff have no more right to the pages than others
    consequence = "The new owner sees it only if they may view its dataset."

    def hand_over(self, owned: Any, owner: User) -> None:
        owned.owner = owner
        owned.save(update_fields=["owner"])

    @admin.action(description="Reassign selected %(verbose_name_plural)s", permissions=["change"])
    def reassign(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        form = OwnerForm(request.POST if "confirmed" in request.POST else None)
        if not form.is_valid():
            context = {"title": "Reassign", "form": form, "chosen": queryset, "consequence": self.consequence}
            return render(request, "admin/reassign.html", self.admin_site.each_context(request) | context)
        owner = form.cleaned_data["owner"]
        for owned in queryset.exclude(owner=owner):
            self.log_change(request, owned, f"Reassigned from {owned.owner} to {owner}.")
            self.hand_over(owned, owner)
        self.message_user(request, f"Reassigned to {owner}.")
        return None


class JobAdmin(OwnedAdmin):
    """Lists jobs, which staff can also cancel and retry."""

    actions = (*OwnedAdmin.actions, "cancel", "retry")
    list_filter = ("status", ("owner", admin.RelatedOnlyFieldListFilter), "created")

    def save_model(self, request: HttpRequest, obj: Job, form: Any, change: bool) -> None:
        # Saving every field would undo what a worker wrote meanwhile.
        obj.save(update_fields=form.changed_data)

    @admin.action(description="Cancel selected %(verbose_name_plural)s", permissions=["change"])
    def cancel(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        for job in queryset:
            job.cancel()

    @admin.action(description="Retry selected %(verbose_name_plural)s", permissions=["change"])
    def retry(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        unsuccessful = list(queryset.filter(status__in=UNSUCCESSFUL))
        for job in unsuccessful:
            job.restart()
        self.message_user(
            request, f"Queued {len(unsuccessful)} again. Only failed or cancelled work is retried."
        )


@admin.register(Connection)
class ConnectionAdmin(OwnedAdmin):
    """A password never follows a new address or owner, or staff could turn it to their own use."""

    list_display = ("name", "owner", "engine", "location", "created")
    list_filter = ("engine", ("owner", admin.RelatedOnlyFieldListFilter))
    search_fields = ("name", "host", "database", "owner__username")
    readonly_fields = ("owner", "engine", "location", "tls", "created")
    fields = ("name", *readonly_fields)
    consequence = (
        "The stored password is erased, and the new owner types one again. Datasets stay as they are."
    )

    def hand_over(self, owned: Connection, owner: User) -> None:
        owned.lookups.all().delete()
        owned.owner, owned.encrypted_password = owner, ""
        owned.save(update_fields=["owner", "encrypted_password"])


@admin.register(Dataset)
class DatasetAdmin(JobAdmin):
    """Datasets, with their source, size and shares."""

    list_display = ("name", "owner", "status", "n_rows", "n_columns", "stored", "created")
    search_fields = ("name", "owner__username")
    readonly_fields = (
        *("connection", "table", "query", "in_place"),
        *("n_rows", "n_columns", "stored", "folder", "options", "corrections", "shared_with"),
        *_LIFE_CYCLE,
    )
    fields = ("name", *readonly_fields)
    consequence = (
        "The former owner loses access, and their runs, experiments and scored files of it go to the new one."
    )

    @transaction.atomic
    def hand_over(self, owned: Dataset, owner: User) -> None:
        """The former owner's work on it goes along. Its connection does not."""
        scored_by_its_runs = Scoring.objects.filter(run__dataset=owned)
        work = (owned.runs, owned.audits, owned.comparisons, owned.experiments, owned.scorings)
        work_on_runs = (owned.contests, owned.profilings, owned.resamplings)
        for jobs in (*work, *work_on_runs, scored_by_its_runs):
            jobs.filter(owner=owned.owner_id).update(owner=owner)
        owned.shares.filter(user=owner).delete()
        super().hand_over(owned, owner)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return Dataset.objects.brief().select_related("owner")

    def shared_with(self, dataset: Dataset) -> str:
        shares = dataset.shares.select_related("user", "group")
        return ", ".join(f"{share} ({share.get_access_display().lower()})" for share in shares) or "Nobody"

    @admin.display(description="size", ordering="size")
    def stored(self, dataset: Dataset) -> str:
        return filesizeformat(dataset.size)


@admin.register(Run)
class RunAdmin(JobAdmin):
    """Runs, with their settings, the size of their trees and their timings."""

    list_display = ("__str__", "dataset", "owner", "status", "rate", "verdict", "created")
    list_filter = (*JobAdmin.list_filter, "verdict")  # type: ignore[assignment]
    search_fields = ("target", "dataset__name", "owner__username")
    fields = readonly_fields = ("dataset", "settings", "verdict", "splits_kept", "grown", *_LIFE_CYCLE)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return Run.objects.with_dataset().select_related("owner")

    @admin.display(description="trees and timings")
    def grown(self, run: Run) -> str:
        if not run.is_done:
            return "None"
        result = run.result_to_show()
        lines = [f"{stage}: {seconds:.3f} s" for stage, seconds in result.seconds.items()]
        for kind, grown in (("full", result.full), ("sampled", result.sampled)):
            if grown:
                lines.append(f"{kind.capitalize()} tree: {len(grown.tree.nodes):,} nodes")
                lines += (f"{kind} {stage}: {seconds:.3f} s" for stage, seconds in grown.seconds.items())
        return "\n".join(lines)


@admin.register(Experiment)
class ExperimentAdmin(JobAdmin):
    """Experiments, with their settings and plan."""

    list_display = ("__str__", "dataset", "owner", "status", "created")
    search_fields = ("dataset__name", "owner__username")
    fields = readonly_fields = ("dataset", "settings", "plan", "seconds", *_LIFE_CYCLE)

    def hand_over(self, owned: Experiment, owner: User) -> None:
        owned.opened_runs.update(owner=owner)
        super().hand_over(owned, owner)


@admin.register(Quota)
class QuotaAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Limits for everyone, and for single users."""

    list_display = ("__str__", "storage_gb", "waiting_jobs")
    search_fields = ("user__username",)


@admin.register(Storage)
class StorageAdmin(_NotAddable, admin.ModelAdmin):  # type: ignore[type-arg]
    """One page: the room that each user's files take, and the orphaned files."""

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.overview), name="trees_storage_changelist")]

    def overview(self, request: HttpRequest) -> HttpResponse:
        may_clear = self.has_delete_permission(request)
        if not (may_clear if request.method == "POST" else self.has_view_permission(request)):
            raise PermissionDenied
        if request.method == "POST":
            self.message_user(request, f"Freed {filesizeformat(storage.clear_orphans())}.")
            return redirect(request.path)
        users = [
            (name, [sizes[kind] for kind in storage.KINDS], sizes.total())
            for name, sizes in storage.bytes_by_user().items()
        ]
        orphans = storage.orphans()
        context = {
            "title": "Storage by user",
            "kinds": storage.KINDS.values(),
            "users": sorted(users, key=lambda user: -user[2]),
            "orphans": orphans,
            "orphans_size": sum(map(storage.size_of, orphans)),
            "may_clear": may_clear,
        }
        return render(request, "admin/storage.html", self.admin_site.each_context(request) | context)
