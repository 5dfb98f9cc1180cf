"""A session with Apache Spark, through a master or Spark Connect."""

import os
import shutil
import socket
import time
from collections.abc import Callable, Generator
from contextlib import closing
from decimal import Decimal
from itertools import islice
from typing import Any
from uuid import uuid4

from py4j.protocol import Py4JError
from pyspark import sql as spark_sql
from pyspark.errors import PySparkException

from trees.base.errors import InputError
from trees.sources.sql.engines.mysql_dialect import quote
from trees.sources.sql.engines.relations import RelationalSession
from trees.sources.sql.engines.spark_dialect import SparkDialect, reading
from trees.sources.sql.engines.watched import BATCH_ROWS, Batch
from trees.sources.sql.session import Relation

_CONNECT_SECONDS = 10
_CONNECT_PORT = 15002
_QUIET = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
_SETTINGS = {
    "spark.sql.variable.substitute": "false",  # or ${...} in a name would be filled in
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.files.ignoreMissingFiles": "false",
}


class SparkSession(RelationalSession):
    """A `Session` on Spark."""

    dialect = SparkDialect()
    is_cluster = True
    _grammar = "spark"
    _spark: Any = None
    _started: Any = None  # what we started, and so must stop
    _running_since: float | None = None

    def _connect(self) -> None:
        address, builder = self._address, spark_sql.SparkSession.builder
        is_connect = address.master.startswith("sc://")
        if address.host and "," not in address.master:  # Spark itself would retry for minutes
            place = (address.host, address.port or (_CONNECT_PORT if is_connect else 7077))
            try:
                socket.create_connection(place, _CONNECT_SECONDS).close()
            except OSError as error:
                raise InputError(self._unreachable(error)) from None
        tag = f"chaidweb-{uuid4().hex}"
        if is_connect:
            token = f"{'' if '/;' in address.master else '/'};token={address.password}"
            spark = self._started = builder.remote(address.master + token * bool(address.password)).create()
            spark.addTag(tag)
            self._cancel: Callable[[], object] = lambda: spark.interruptTag(tag)
        else:
            # A classic session's own tags can be cancelled only from the thread that added them.
            spark = self._application().newSession()
            spark.sparkContext.addJobTag(tag)
            self._cancel = lambda: spark.sparkContext.cancelJobsWithTag(tag)
        for name, value in _SETTINGS.items():
            spark.conf.set(name, value)
        self._spark = spark

    def _application(self) -> Any:
        """A process can hold only one, so one that is already running is joined."""
        master = self._address.master
        if running := spark_sql.SparkSession._instantiatedSession:
            if running.sparkContext.master != master:
                raise InputError(f"This process already uses Spark at {running.sparkContext.master}.")
            return running
        if not os.environ.get("JAVA_HOME") and not shutil.which("java"):
            raise InputError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
        builder = spark_sql.SparkSession.builder.master(master).appName("chaidweb")
        self._started = builder.config(map=dict(_QUIET)).getOrCreate()
        return self._started

    def _disconnect(self) -> None:
        if self._started:
            self._started.stop()

    def _interrupt(self) -> None:
        if self._spark:
            self._cancel()

    def _beat(self) -> None:
        super()._beat()
        # Spark has no limit of its own for a query.
        since = self._running_since
        if since is not None and time.monotonic() - since > self._time_limit:
            raise InputError(self._too_slow)

    def _stream(self, sql: str, seed: int | None) -> Generator[Batch, None, None]:
        self._running_since = time.monotonic()
        try:
            # Fetching works through one partition at a time, so they are first all computed side by side.
            frame = self._spark.sql(sql).localCheckpoint()
        finally:
            self._running_since = None
        has_decimals = any(kind.startswith("decimal") for _, kind in frame.dtypes)
        with closing(row for row in frame.toLocalIterator(prefetchPartitions=True)) as rows:
            while batch := list(islice(rows, BATCH_ROWS)):
                yield [tuple(map(_plain, row) if has_decimals else row) for row in batch]

    def _explain(self, error: Exception) -> str | None:
        if not isinstance(error, PySparkException | Py4JError):
            return None
        lines = str(error).strip().splitlines() or [type(error).__name__]
        said = lines[1].lstrip(": ") if isinstance(error, Py4JError) and lines[1:] else lines[0]
        if self._address.password:
            said = said.replace(self._address.password, "…")
        if "JAVA_GATEWAY_EXITED" in said:
            return "Spark could not start Java. It needs Java 17 or later: check JAVA_HOME."
        return f"Spark says: {said[:500]}"

    def tables(self) -> list[str]:
        def show(what: str) -> Any:
            return self._alone(lambda: self._spark.sql(f"SHOW {what}").collect())

        return sorted(
            f"{schema}.{table}"
            for (schema,) in show("SCHEMAS")
            for _, table, is_temporary in show(f"TABLES IN {quote(schema)}")
            if not is_temporary
        )

    def _table(self, name: str) -> Relation:
        if "/" in name or name.endswith(".parquet"):
            return self._described(self._alone(lambda: self._spark.read.parquet(name)))
        qualified = ".".join(map(quote, name.split(".")))
        if not self._alone(lambda: self._spark.catalog.tableExists(qualified)):
            raise self._no_table(name)
        return self._described(self._alone(lambda: self._spark.table(qualified)))

    def _derived(self, select: str) -> Relation:
        return self._described(self._alone(lambda: self._spark.sql(f"SELECT * FROM ({select}) AS t")))

    def _described(self, frame: Any) -> Relation:
        """The view keeps the list of files that it was made from, so files added later go unseen."""
        view, fields = f"chaidweb_{uuid4().hex}", self._alone(lambda: frame.dtypes)
        aliases = [f"_{i}" for i in range(len(fields))]  # a query's names may repeat
        self._alone(lambda: frame.toDF(*aliases).createTempView(view))
        readings = [
            reading(name, f"t.{alias}", kind) for (name, kind), alias in zip(fields, aliases, strict=True)
        ]
        return self._settled(f"{view} AS t", [name for name, _ in fields], readings)


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value
