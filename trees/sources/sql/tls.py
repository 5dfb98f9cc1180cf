"""The certificate authorities that a server's certificate is checked against."""

import ssl
from pathlib import Path

import certifi

from trees.base.errors import InputError

_DEBIAN_FILE = "/etc/ssl/certs/ca-certificates.crt"  # which its OpenSSL names only from Debian 12 on


def authorities_file(named: str = "") -> str:
    """The PEM file that the user named, else SSL_CERT_FILE or the system's, else Mozilla's list.

    The drivers cannot be left to find one: psycopg's wheel looks in a folder of the machine that built it,
    and python.org's Python for macOS comes with none.
    """
    if not named:
        system = ssl.get_default_verify_paths().cafile or _DEBIAN_FILE
        return system if Path(system).is_file() else certifi.where()
    try:
        ssl.create_default_context(cafile=named)
    except (OSError, ValueError):
        raise InputError("ssl_ca must be the path of a readable file of PEM certificates.") from None
    return named
