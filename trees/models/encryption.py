"""Passwords at rest: encrypted by a key that is derived from the secret key."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac
from django.views.decorators.debug import sensitive_variables

from trees.base.errors import InputError


@sensitive_variables()
def encrypt(password: str) -> str:
    """A Fernet token, which carries its format's version. No password gives no token."""
    return _cipher().encrypt(password.encode()).decode() if password else ""


@sensitive_variables()
def decrypt(token: str) -> str:
    try:
        return _cipher().decrypt(token).decode() if token else ""
    except InvalidToken:
        raise InputError(
            "The stored password cannot be read, because chaidweb's secret key has changed since it was "
            "saved. Edit the connection and type the password again."
        ) from None


def _cipher() -> Fernet:
    key = salted_hmac("chaidweb.connections", "password", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
