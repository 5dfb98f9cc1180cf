"""How much one user may store, and how many of their jobs may wait."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

GB = 2**30


class Quota(models.Model):
    """The limits of one user or, without a user, of everyone who has none of their own."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        null=True,
        blank=True,
        help_text="Empty for everyone who has no quota of their own, except superusers.",
    )
    storage_gb = models.FloatField(
        "storage in GB",
        null=True,
        blank=True,
        default=100,
        validators=[MinValueValidator(0)],
        help_text="The user’s datasets, with the files made from them. Empty is no limit.",
    )
    waiting_jobs = models.PositiveIntegerField(
        null=True,
        blank=True,
        default=200,
        validators=[MinValueValidator(2)],
        help_text="At least 2, as scoring a file takes two jobs. Empty is no limit.",
    )

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return str(self.user or "Everyone else")

    def clean(self) -> None:
        # A unique column may hold any number of nulls.
        if self.user is None and Quota.objects.filter(user=None).exclude(pk=self.pk).exists():
            raise ValidationError({"user": "There is a quota for everyone already. Change that one."})

    @classmethod
    def of(cls, user: User) -> "Quota":
        """A superuser, such as the owner of `chaidweb serve`, is bound only by a quota that names them."""
        if own := cls.objects.filter(user=user).first():
            return own
        if user.is_superuser:
            return cls(storage_gb=None, waiting_jobs=None)
        return cls.objects.filter(user=None).first() or cls()
