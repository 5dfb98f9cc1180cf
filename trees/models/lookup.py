"""A look at a connection's tables and first rows. Spark starts slowly, so for it this is a job."""

from datetime import timedelta
from typing import Any, Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

from trees.base.progress import Progress
from trees.models.access import Access, AnyUser, Guarded
from trees.models.connection import Connection
from trees.models.job import UNFINISHED, Job, JobQuerySet

# An answer holds rows of the user's data, and serves only the page that asked.
KEPT_FOR = timedelta(hours=1)


class LookupQuerySet(JobQuerySet["Lookup"]):
    """Finding and starting lookups. Those who may use a connection may see its lookups."""

    def visible_to(self, user: AnyUser) -> Self:
        own = self.filter(connection__in=Connection.objects.visible_to(user)).brief()
        return own.annotate(access=models.Value(Access.CHANGE.value), reason=models.F("error"))

    def start(self, connection: Connection, table: str = "", query: str = "") -> "Lookup":
        """Asking again while the answer is on its way starts nothing new."""
        self.filter(ended__lt=timezone.now() - KEPT_FOR).delete()
        # Compared here, as a database may ignore case.
        for lookup in self.filter(connection=connection, status__in=UNFINISHED):
            if (lookup.table, lookup.query) == (table, query):
                return lookup
        lookup = self.create(owner_id=connection.owner_id, connection=connection, table=table, query=query)
        lookup.send()
        return lookup


class Lookup(Guarded, Job):
    """A job that lists a connection's tables, or previews one table or query."""

    LARGE_FIELDS = ("answer",)

    connection = models.ForeignKey(Connection, on_delete=models.CASCADE, related_name="lookups")
    table = models.TextField(blank=True)
    query = models.TextField(blank=True)
    answer: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict, blank=True)

    objects = LookupQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Lookup {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("lookup", args=[self.pk])

    def perform(self, progress: Progress) -> None:
        self.finish(answer=self.connection.look(self.table, self.query, progress))
