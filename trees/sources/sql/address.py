"""Where a database or cluster is, and how to sign in to it."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self, cast, get_args
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from trees.base.errors import InputError

Engine = Literal["mysql", "postgresql", "spark", "sqlite"]
# `prefer` encrypts if the server can; `verify` also checks its certificate and name.
Tls = Literal["prefer", "require", "verify", "disable"]

DEFAULT_TIME_LIMIT = 3600.0  # seconds for each query
DEFAULT_PORTS = {"mysql": 3306, "postgresql": 5432}
_ENGINES: dict[str, Engine] = {
    "mysql": "mysql",
    "mariadb": "mysql",
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "spark": "spark",
    "sc": "spark",
}
_SCHEME = re.compile(rf"\s*({'|'.join(_ENGINES)})(?:\+\w+)?://", re.IGNORECASE)
_LOCAL_MASTER = re.compile(r"local(\[(\*|\d+)\])?|local-cluster\[\d+,\d+,\d+\]")
SQLITE_SIGNATURE = b"SQLite format 3\0"
_EXAMPLE = "mysql://user:password@host:3306/database"


def is_address(text: object) -> bool:
    return isinstance(text, str) and bool(_SCHEME.match(text))


def is_sqlite(path: str | os.PathLike[str]) -> bool:
    """Whether it is an SQLite database, by its first bytes. A pipe is left unread."""
    try:
        if not Path(path).is_file():
            return False
        with Path(path).open("rb") as file:
            return file.read(len(SQLITE_SIGNATURE)) == SQLITE_SIGNATURE
    except (OSError, ValueError):
        return False


@dataclass(frozen=True, slots=True)
class Address:
    """Where a database is, and how to sign in to it."""

    engine: Engine
    host: str = ""
    port: int | None = None  # None for the engine's usual one
    database: str = ""
    user: str = ""
    password: str = field(default="", repr=False)  # for Spark Connect, the token
    tls: Tls = "prefer"
    master: str = ""  # Spark only: spark://host:port, sc://host:port, local[...] or local-cluster[...]
    ssl_ca: str = ""  # a file of the authorities that `verify` trusts, in place of the system's
    is_frozen: bool = False  # SQLite only: nothing can change the file, so it needs no locks or journal

    def __post_init__(self) -> None:
        if self.tls not in get_args(Tls):
            raise InputError(f"tls must be one of {', '.join(get_args(Tls))}.")
        if self.ssl_ca and self.tls != "verify":
            raise InputError(f"ssl_ca checks the server's certificate, so it cannot go with tls={self.tls}.")
        if self.engine == "spark":
            if not (
                _LOCAL_MASTER.fullmatch(self.master) or re.fullmatch(r"(spark|sc)://[^@\s]+", self.master)
            ):
                raise InputError("A Spark address is spark://host:7077, sc://host:15002 or spark://local[2].")
        elif self.engine != "sqlite" and not re.fullmatch(r"[\w.:%-]+", self.host):
            raise InputError(f"The address needs a host's name or number, as in {_EXAMPLE}.")
        elif not self.database:
            raise InputError(f"The address needs a database's name, as in {_EXAMPLE}.")
        if "\0" in self.database + self.user + self.password:
            raise InputError("An address cannot hold a NUL character.")

    @classmethod
    def of_file(cls, path: str | os.PathLike[str], *, is_frozen: bool = False) -> Self:
        """Of an SQLite database. No URL gives one, so whoever may type an address can name no file."""
        return cls("sqlite", database=str(Path(path).resolve()), is_frozen=is_frozen)

    @classmethod
    def parse(cls, url: str) -> Self:
        """No message repeats any of `url`, since a password may be anywhere in a mistyped one."""
        if not (found := _SCHEME.match(url)):
            raise InputError("An address starts with mysql://, mariadb://, postgresql://, spark:// or sc://.")
        scheme, rest = found[1].lower(), url[found.end() :].strip()
        if _ENGINES[scheme] == "spark":
            return cls._parse_spark(scheme, rest)
        # Split by hand, so that a password may hold @, /, ? and # as they are.
        login, _, place = rest.rpartition("@")
        user, _, password = login.partition(":")
        try:
            parts = urlsplit(f"//{place}")
            port = parts.port
        except ValueError:
            raise InputError(f"The address's host or port is not valid. Write it as {_EXAMPLE}.") from None
        options = dict(parse_qsl(parts.query, keep_blank_values=True))
        if options.keys() - {"tls", "ssl_ca"} or not all(options.values()):
            raise InputError("An address takes two options, as in ?tls=require and ?ssl_ca=/path/ca.pem.")
        ssl_ca = options.get("ssl_ca", "")
        tls = cast(Tls, options.get("tls", "verify" if ssl_ca else "prefer"))
        host, database = parts.hostname or "", unquote(parts.path.strip("/"))
        return cls(
            _ENGINES[scheme], host, port, database, unquote(user), unquote(password), tls, ssl_ca=ssl_ca
        )

    @classmethod
    def _parse_spark(cls, scheme: str, rest: str) -> Self:
        if _LOCAL_MASTER.fullmatch(local := rest.replace(" ", "")):
            return cls("spark", master=local)
        token = re.search(r";token=([^;]*)", rest)
        rest = (rest.replace(token[0], "") if token else rest).rstrip("/")
        host, port = re.findall(r"^([^:/,]*)(?::(\d+))?", rest)[0]
        password = unquote(token[1]) if token else ""
        return cls("spark", host, int(port) if port else None, password=password, master=f"{scheme}://{rest}")

    def __str__(self) -> str:
        """The URL without its password. A file's path may be the server's own, and is not shown."""
        if self.engine == "sqlite":
            return "the SQLite file"
        if self.engine == "spark":
            return self.master if "://" in self.master else f"spark://{self.master}"
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = f":{self.port}" if self.port else ""
        tls = "" if self.tls == "prefer" else f"?tls={self.tls}"
        if self.ssl_ca:
            tls = f"?{urlencode({'ssl_ca': self.ssl_ca}, safe='/')}"
        return f"{self.engine}://{user}{host}{port}/{quote(self.database, safe='')}{tls}"
