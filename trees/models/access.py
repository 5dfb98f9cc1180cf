"""Who may do what with a dataset and with the work done on it. docs/accounts.md has the rules in words."""

from typing import Self

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser, Group
from django.db import models
from django.db.models import Case, F, Q, Value, When

from trees.models.job import J, JobQuerySet

AnyUser = AbstractBaseUser | AnonymousUser

WITHHELD = "The reason may describe the database, so only the owner of the connection sees it."


class Access(models.IntegerChoices):
    """What a user may do with a dataset and its work. Each level includes those before it."""

    VIEW = 1, "Can view"
    ANALYSE = 2, "Can analyse"
    CHANGE = 3, "Can change"


SHAREABLE = [(access.value, access.label) for access in (Access.VIEW, Access.ANALYSE)]


class Share(models.Model):
    """A dataset opened to one user or to one group."""

    dataset = models.ForeignKey("Dataset", on_delete=models.CASCADE, related_name="shares")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    group = models.ForeignKey(Group, models.CASCADE, null=True, blank=True)
    access = models.PositiveSmallIntegerField(choices=SHAREABLE)

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(fields=["dataset", "user"], name="one_share_a_user"),
            models.UniqueConstraint(fields=["dataset", "group"], name="one_share_a_group"),
            models.CheckConstraint(
                condition=Q(user=None, group__isnull=False) | Q(user__isnull=False, group=None),
                name="share_with_user_or_group",
            ),
        )

    def __str__(self) -> str:
        return str(self.user or self.group)


class Guarded:
    """What `visible_to` adds to each job that it finds, for the user who asked."""

    access: int
    reason: str  # the job's error, as far as this user may know it

    @property
    def may_analyse(self) -> bool:
        return self.access >= Access.ANALYSE

    @property
    def may_change(self) -> bool:
        return self.access >= Access.CHANGE


class GuardedQuerySet(JobQuerySet[J]):
    """Jobs that a user reaches only through a dataset that they own, or that is shared with them."""

    def _guarded_by(self, user: AnyUser, *paths: str) -> Self:
        """The jobs whose datasets all let the user in.

        A path leads from the job to a dataset, such as "run__dataset__". The first is the one that it reads.
        """

        def allow(access: Access) -> Q:
            return Q(*(_allows(user, access, path) for path in paths))

        is_own_work = allow(Access.ANALYSE) & Q(owner=user.pk)
        access = Case(
            When(allow(Access.CHANGE) | is_own_work, then=Access.CHANGE.value),
            When(allow(Access.ANALYSE), then=Access.ANALYSE.value),
            default=Access.VIEW.value,
        )
        reason = Case(
            When(Q(error="") | _owns_source(user, paths[0]), then=F("error")),
            When(_reaches_database(paths[0]), then=Value(WITHHELD)),
            default=F("error"),
            output_field=models.TextField(),
        )
        found = self.filter(allow(Access.VIEW)).select_related("owner").brief()
        return found.annotate(access=access, reason=reason)


def _at(path: str, **lookups: object) -> Q:
    """A condition on the dataset that `path` leads to."""
    return Q(*((path + name, value) for name, value in lookups.items()))


def _allows(user: AnyUser, access: Access, path: str) -> Q:
    """Nobody is let in by rank: an administrator sees the admin's lists, and no more."""
    groups = Group.objects.filter(user=user.pk).values("pk")
    shares = Share.objects.filter(Q(user__in=[user.pk]) | Q(group__in=groups), access__gte=access)
    owns = _at(path, owner=user.pk)
    return owns if access == Access.CHANGE else owns | _at(path, pk__in=shares.values("dataset"))


def _owns_source(user: AnyUser, path: str) -> Q:
    return _at(path, connection__owner=user.pk) | _at(path, connection=None, owner=user.pk)


def _reaches_database(path: str) -> Q:
    """Work on a stored snapshot does not. Work on one that was never stored repeats why it was not."""
    from_database = ~_at(path, table="", query="")
    if not path:  # the job is the dataset's own reading
        return from_database
    return from_database & (_at(path, in_place=True) | _at(path, stored_claim=0))
