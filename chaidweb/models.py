"""Personal tokens, with which scripts act as their owner."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

_PREFIX = "chaidweb_"  # so that one that has leaked into a log or a repository can be recognised
# A use is recorded only this often, so that calls do not queue for the database's write lock.
_RECORD_EVERY = timedelta(hours=1)


def _digest(secret: str) -> str:
    """256 random bits cannot be guessed, so they need no slow hash as a password does."""
    return sha256(secret.encode()).hexdigest()


class TokenQuerySet(models.QuerySet["Token"]):
    """Makes tokens, and tells whose one is."""

    def issue(self, owner: User, name: str) -> str:
        """The new token's secret, which is not stored and so cannot be had again."""
        secret = _PREFIX + secrets.token_urlsafe(32)
        self.create(owner=owner, name=name, digest=_digest(secret))
        return secret

    def owner_of(self, secret: str) -> User | None:
        """None if it is wrong or revoked, or its account is no longer active."""
        try:
            token = self.select_related("owner").get(digest=_digest(secret), owner__is_active=True)
        except Token.DoesNotExist:
            return None
        now = timezone.now()
        if token.last_used is None or now - token.last_used > _RECORD_EVERY:
            self.filter(pk=token.pk).update(last_used=now)
        return token.owner


class Token(models.Model):
    """A key to the HTTP API. Deleting it revokes it."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True, editable=False)

    objects = TokenQuerySet.as_manager()

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return self.name
