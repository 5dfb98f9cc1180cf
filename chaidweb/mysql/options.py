"""The options that follow a team database's URL, as PyMySQL takes them."""

import inspect
from typing import Any, get_args

import pymysql

from trees.base.errors import InputError
from trees.sources.sql.address import Tls
from trees.sources.sql.tls import authorities_file

_DEFAULTS = {"charset": "utf8mb4", "sql_mode": "TRADITIONAL", "connect_timeout": 5}
_KNOWN = {"isolation_level", *inspect.signature(pymysql.Connection).parameters}  # the first is Django's


def driver_options(given: dict[str, Any]) -> dict[str, Any]:
    """`tls` and `ssl_ca` mean what they do in a data source's address.

    PyMySQL by itself encrypts with `ssl_ca`, but accepts any certificate.
    """
    options = _DEFAULTS | given
    tls, nested = options.pop("tls", "prefer"), options.pop("ssl", {})  # `ssl-ca` arrives nested
    if tls not in get_args(Tls) or not isinstance(nested, dict) or options.keys() - _KNOWN:
        raise InputError(
            "CHAIDWEB_DATABASE_URL takes PyMySQL's options, such as ?ssl_ca=/path/ca.pem, "
            f"and tls, which is one of {', '.join(get_args(Tls))}."
        )
    named = str(options.pop("ssl_ca", nested.get("ca", "")))
    if tls == "disable":
        if named:
            raise InputError("In CHAIDWEB_DATABASE_URL, ssl_ca cannot go with tls=disable.")
        return options | {"ssl_disabled": True}
    if named or tls == "verify" or options.get("ssl_verify_identity"):
        # PyMySQL's own two options, where they are given, say how much is checked.
        checks_name = tls == "verify" or "ssl_verify_cert" not in options
        options = {"ssl_verify_cert": True, "ssl_verify_identity": checks_name} | options
    # Without a file of authorities, PyMySQL would not check the host's name.
    if named or options.get("ssl_verify_cert"):
        return options | {"ssl_ca": authorities_file(named)}
    return options if tls == "prefer" else options | {"ssl": {"verify_mode": False}}
