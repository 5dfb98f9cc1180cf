"""Typed readers of the environment, and the home folder that holds all state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import dj_database_url
from platformdirs import user_data_path

from trees.base.errors import InputError


def flag(name: str) -> bool:
    text = os.environ.get(name, "").lower()
    if text not in ("", "0", "false", "1", "true"):
        raise InputError(f"{name} must be true or false, not {text!r}.")
    return text in ("1", "true")


def positive_integer(name: str, default: int) -> int:
    text = os.environ.get(name) or str(default)
    if not text.isdecimal() or int(text) < 1:
        raise InputError(f"{name} must be a whole number above 0, not {text!r}.")
    return int(text)


def words(name: str, default: str) -> list[str]:
    return (os.environ.get(name) or default).replace(",", " ").split()


def home_folder() -> Path:
    """The folder for all state, made if need be and then readable by this user alone."""
    home = Path(os.environ.get("CHAIDWEB_HOME") or user_data_path("chaidweb")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in ("database", "files", "incoming"):
            (home / name).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot keep data in {home}: {error.strerror}. Set CHAIDWEB_HOME to another folder."
        ) from error
    return home


def secret_key(home: Path) -> str:
    """The key from the environment, else the one generated on first use."""
    if key := os.environ.get("CHAIDWEB_SECRET_KEY"):
        return key
    path = home / "database" / "secret_key"
    if not path.exists():
        # Linked into place when whole, so that processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()


def team_secret_key() -> str:
    """Never generated: every process needs the same one, and it must outlive them all."""
    key = os.environ.get("CHAIDWEB_SECRET_KEY", "")
    if len(key) < 50 or len(set(key)) < 10 or key.startswith("django-insecure-"):
        raise InputError(
            f"CHAIDWEB_SECRET_KEY is {'too weak' if key else 'not set'}. With CHAIDWEB_DATABASE_URL it must "
            "hold at least 50 random characters. `openssl rand -hex 32` makes one."
        )
    return key


def database() -> dict[str, Any] | None:
    """Django's entry for a team's database, if one is named. No message repeats the URL's password."""
    url = os.environ.get("CHAIDWEB_DATABASE_URL")
    if not url:
        return None
    named: dict[str, Any] = {}
    if url.startswith("mysql://"):
        with suppress(ValueError):
            named = dict(dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True))
    if not named.get("NAME"):
        raise InputError(
            "CHAIDWEB_DATABASE_URL must look like mysql://user:password@host:3306/database, "
            "with any / ? # @ or % in the password percent-encoded."
        )
    if not all(_url_options(url).values()):  # as after `ssl_ca=$UNSET`, which would check nothing
        raise InputError("An option in CHAIDWEB_DATABASE_URL has no value.")

    from chaidweb.mysql.options import driver_options

    return named | {"ENGINE": "chaidweb.mysql", "OPTIONS": driver_options(named.get("OPTIONS", {}))}


def broker_url() -> str | None:
    url = os.environ.get("CHAIDWEB_BROKER_URL")
    if url and not url.startswith(("redis://", "rediss://")):
        raise InputError("CHAIDWEB_BROKER_URL must look like redis://:password@host:6379/0.")
    if url and url.startswith("rediss://") and "ssl_cert_reqs" not in _url_options(url):
        # Celery would accept any certificate.
        return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"
    return url


def _url_options(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("?")[2], keep_blank_values=True))
