"""A database or cluster that a user may read from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, cast

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.views.decorators.debug import sensitive_variables

from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress
from trees.models.encryption import decrypt
from trees.sources.sql.address import DEFAULT_TIME_LIMIT, Address, Engine, Tls

if TYPE_CHECKING:
    from trees.sources.columns import Table
    from trees.sources.sql.source import SqlSource

PREVIEW_ROWS = 8
PAGE_TIME_LIMIT = 10  # seconds for each query that a page waits on

_ENGINES = {"mysql": "MySQL or MariaDB", "postgresql": "PostgreSQL", "spark": "Apache Spark"}
_TLS = {
    "prefer": "If the server offers it",
    "require": "Required",
    "verify": "Required, with a trusted certificate",
    "disable": "None",
}


class ConnectionQuerySet(models.QuerySet["Connection"]):
    """Connections, which are never shared."""

    def visible_to(self, user: AbstractBaseUser | AnonymousUser) -> Self:
        """The one place that decides who may use a connection."""
        return self.filter(owner=user.pk)


class Connection(models.Model):
    """The address of a user's database or Spark cluster, with the account to read it by."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
    name = models.CharField(max_length=255)
    engine = models.CharField("kind", max_length=16, choices=_ENGINES, default="mysql")
    host = models.CharField(max_length=255, blank=True)
    port = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(65535)]
    )
    database = models.CharField(max_length=255, blank=True)
    user = models.CharField(max_length=255, blank=True)
    encrypted_password = models.TextField(blank=True, editable=False)
    tls = models.CharField("encryption (TLS)", max_length=16, choices=_TLS, default="prefer")
    master = models.CharField("Spark address", max_length=255, blank=True)
    time_limit = models.PositiveIntegerField(
        "time limit (minutes)",
        default=int(DEFAULT_TIME_LIMIT / 60),
        validators=[MinValueValidator(1), MaxValueValidator(7 * 24 * 60)],
    )
    created = models.DateTimeField(auto_now_add=True)

    objects = ConnectionQuerySet.as_manager()

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("connection", args=[self.pk])

    @property
    def is_cluster(self) -> bool:
        """A cluster is slow to start, so only a worker may reach it."""
        return self.engine == "spark"

    @property
    def location(self) -> str:
        return str(self._address(""))

    @contextmanager
    def open(
        self, table: str, query: str, progress: Progress, *, snapshot: bool
    ) -> Iterator["Table | SqlSource"]:
        from trees.sources.opening import open_source

        with open_source(
            self._address(decrypt(self.encrypted_password)),
            table=table or None,
            query=query or None,
            snapshot=snapshot,
            keep_cells=snapshot,
            time_limit=self.time_limit * 60,
            progress=progress,
        ) as source:
            yield source

    @sensitive_variables()
    def look(self, table: str = "", query: str = "", progress: Progress = no_progress) -> dict[str, Any]:
        """The `tables`, and for a table or query its `columns`, `head` and `notes`, or else its `error`."""
        from trees.sources.sql.connect import open_session
        from trees.sources.sql.snapshot import preview

        def heartbeat() -> None:
            progress("Waiting for the cluster, which takes a while to start", 0)

        heartbeat()
        address = self._address(decrypt(self.encrypted_password))
        time_limit = self.time_limit * 60 if self.is_cluster else PAGE_TIME_LIMIT
        with open_session(address, time_limit=time_limit, heartbeat=heartbeat) as session:
            answer: dict[str, Any] = {"tables": session.tables()}
            if not (table or query):
                return answer
            try:
                relation = session.relation(table or None, query or None)
                columns, head = preview(session, relation, PREVIEW_ROWS)
            except InputError as error:
                return {**answer, "error": str(error)}
        return {**answer, "columns": columns, "head": head, "notes": relation.notes}

    def _address(self, password: str) -> Address:
        if self.is_cluster:
            return replace(Address.parse(self.master), password=password)
        engine, tls = cast(Engine, self.engine), cast(Tls, self.tls)
        return Address(engine, self.host, self.port, self.database, self.user, password, tls)
