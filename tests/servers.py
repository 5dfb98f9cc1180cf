"""Throw-away databases, Redis and Spark, as fixtures and as context managers for benchmarks."""

import getpass
import importlib.util
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

import pytest

from trees.sources.sql.address import Address

USER, PASSWORD, DATABASE = "analyst", "s3cret/p@ss", "survey"
DATABASES = ("mariadb", "mysql", "postgresql")  # their fixtures


class MissingProgramError(Exception):
    pass


def find_program(name):
    folders = [*os.get_exec_path(), Path(sys.executable).parent, "/usr/sbin"]
    for folder in [*folders, *Path("/usr/lib/postgresql").glob("*/bin")]:
        found = shutil.which(name, path=folder)
        # MariaDB links MySQL's name to its own server.
        if found and (name, Path(found).resolve().name) != ("mysqld", "mariadbd"):
            return found
    raise MissingProgramError(f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class ThrowAwayServer:
    process = None
    account = None  # the system user to run as, if not ourselves
    stop_signal = signal.SIGKILL

    def __init__(self, *flags, certificate=None):
        """`certificate` is a file with the server's certificate and key, for TLS."""
        self.flags, self.certificate = flags, certificate

    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="chaidweb-server-")), free_port()
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait(30)

    def prepare(self, program, *arguments):
        command = [find_program(program), *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self.account, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def launch(self, program, *arguments, ready):
        log = self.folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [find_program(program), *arguments],
                cwd=self.folder,
                user=self.account,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(Exception):
                return ready()
            time.sleep(0.05)
        raise AssertionError(f"{program} did not start:\n{log.read_text()}")

    @property
    def address(self):
        return Address.parse(self.url)


class SqlServer(ThrowAwayServer):
    @property
    def url(self):
        return f"{self.scheme}://{USER}:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{DATABASE}"

    def quote(self, name):
        return self.mark + name.replace(self.mark, self.mark * 2) + self.mark

    def execute(self, sql):
        """Runs one statement with every right, and returns its rows."""
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall()) if cursor.description else []

    def load(self, name, frame, types=None):
        """Makes a table of a pandas frame, in place of any of that name. `types` may hold constraints."""
        columns = [
            f"{self.quote(column)} {(types or {}).get(column) or self.sql_type(frame[column])}"
            for column in frame
        ]
        self.execute(f"DROP TABLE IF EXISTS {self.quote(name)}")
        self.execute(f"CREATE TABLE {self.quote(name)} ({', '.join(columns)})")
        rows = self.folder / "rows.tsv"
        with rows.open("w", encoding="utf-8", newline="") as output:
            for start in range(0, len(frame), 100_000):
                cells = [_cells(series) for _, series in frame.iloc[start : start + 100_000].items()]
                output.writelines("\t".join(row) + "\n" for row in zip(*cells, strict=True))
        self.fill(self.quote(name), rows)
        rows.unlink()
        return name

    def sql_type(self, series):
        dtype = series.cat.categories.dtype if series.dtype == "category" else series.dtype
        if dtype.kind in "iu":
            return "BIGINT" if (series.dropna().astype(float).abs() >= 2**31).any() else "INTEGER"
        if dtype.kind == "f":
            return self.single if dtype.itemsize == 4 else "DOUBLE PRECISION"
        return {"b": "BOOLEAN", "M": self.moment}.get(dtype.kind, "VARCHAR(100)")


def _cells(series):
    """In the text format that both LOAD DATA and COPY read."""
    codes, values = series.factorize()
    escapes = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
    texts = [
        str(int(each) if isinstance(each, bool) else each).translate(escapes) for each in values.tolist()
    ]
    texts.append("\\N")
    return [texts[code] for code in codes.tolist()]


class MySQL(SqlServer):
    scheme, mark, single, moment = "mysql", "`", "FLOAT", "DATETIME(6)"
    program = "mysqld"
    own_flags = ("--mysqlx=0", "--skip-log-bin", "--performance-schema=0", "--secure-file-priv=")

    def install(self, *flags):
        self.prepare(self.program, *flags, "--initialize-insecure")

    def start(self):
        shared = ["--no-defaults", f"--datadir={self.folder}/data", f"--user={getpass.getuser()}"]
        shared += [f"--tmpdir={self.folder}", "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0"]
        if not (self.folder / "data").exists():
            self.install(*shared)
        self.launch(
            self.program,
            *shared,
            f"--port={self.port}",
            f"--socket={self.folder}/socket",
            "--bind-address=127.0.0.1",
            "--skip-name-resolve",
            "--character-set-server=utf8mb4",
            "--innodb-buffer-pool-size=1G",
            *self.own_flags,
            *(f"--ssl-{part}={self.certificate}" for part in ("cert", "key") if self.certificate),
            *self.flags,
            ready=lambda: self.connect(None).close(),
        )
        with self.connect(None) as connection, connection.cursor() as cursor:
            cursor.execute(f"CREATE DATABASE IF NOT EXISTS {DATABASE}")
            cursor.execute(f"CREATE USER IF NOT EXISTS {USER}@'%' IDENTIFIED BY '{PASSWORD}'")
            cursor.execute(f"GRANT ALL ON *.* TO {USER}@'%'")

    def connect(self, database=DATABASE):
        import pymysql

        return pymysql.connect(
            unix_socket=f"{self.folder}/socket",
            user="root",
            database=database,
            autocommit=True,
            ssl_disabled=True,
        )

    def fill(self, table, rows):
        self.execute(f"LOAD DATA INFILE '{rows}' INTO TABLE {table} CHARACTER SET utf8mb4")
        self.execute(f"ANALYZE TABLE {table}")


class MariaDB(MySQL):
    program, own_flags = "mariadbd", ()

    def install(self, *flags):
        self.prepare(
            "mariadb-install-db", *flags, "--skip-test-db", "--auth-root-authentication-method=normal"
        )


class PostgreSQL(SqlServer):
    scheme, mark, single, moment = "postgresql", '"', "REAL", "TIMESTAMP"
    account = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    stop_signal = signal.SIGQUIT

    def start(self):
        (self.folder / "password").write_text(PASSWORD)
        tls = []
        if self.certificate:
            copy = Path(shutil.copy(self.certificate, self.folder))
            copy.chmod(0o600)  # or the server refuses the key
            tls = ["--ssl=on", f"--ssl-cert-file={copy}", f"--ssl-key-file={copy}"]
        if self.account:
            for path in (self.folder, *self.folder.iterdir()):
                shutil.chown(path, self.account)
        flags = ["--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"]
        self.prepare("initdb", "-D", "data", "-U", USER, *flags)
        self.launch(
            *("postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""),
            *tls,
            *self.flags,
            ready=lambda: self.connect("postgres").close(),
        )
        with self.connect("postgres") as connection:
            connection.execute(f"CREATE DATABASE {DATABASE}")

    def connect(self, database=DATABASE):
        import psycopg

        return psycopg.connect(self.url, dbname=database, autocommit=True)

    def fill(self, table, rows):
        with self.connect() as connection, connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            copy.write(rows.read_bytes())
        self.execute(f"VACUUM ANALYZE {table}")


class SQLite(SqlServer):
    mark, single, moment = '"', "REAL", "TEXT"

    def start(self):
        self.path = self.folder / "survey.sqlite"

    @property
    def address(self):
        return Address.of_file(self.path)

    def execute(self, sql):
        with closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
            return connection.execute(sql).fetchall()

    def load(self, name, frame, types=None):
        with closing(sqlite3.connect(self.path)) as connection:
            frame.to_sql(name, connection, if_exists="replace", index=False, dtype=types)
        return name


class Redis(ThrowAwayServer):
    def start(self):
        import redis

        self.url = f"{'rediss' if self.certificate else 'redis'}://127.0.0.1:{self.port}/0"
        flags, unchecked = ["--port", str(self.port)], {}
        if self.certificate:
            flags = ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            flags += ["--tls-cert-file", self.certificate, "--tls-key-file", self.certificate]
            unchecked = {"ssl_cert_reqs": "none"}
        self.launch(
            *("redis-server", "--bind", "127.0.0.1", "--save", "", *flags),
            ready=lambda: redis.Redis.from_url(self.url, **unchecked).ping(),
        )


class Spark(ThrowAwayServer):
    """A master and two executor processes. Sessions opened in this process join it."""

    url = "spark://local-cluster[2,1,1024]"
    session = None

    def start(self):
        find_program("java")
        if not importlib.util.find_spec("pyspark"):
            raise MissingProgramError("pyspark is not installed")
        import pyspark
        from pyspark.sql import SparkSession

        os.environ.setdefault("SPARK_HOME", str(Path(pyspark.__file__).parent))
        os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            "spark.local.dir": str(self.folder),
            "spark.sql.warehouse.dir": str(self.folder / "warehouse"),
            "spark.sql.shuffle.partitions": "2",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
        }
        self.session = SparkSession.builder.master(self.address.master).config(map=settings).getOrCreate()

    def stop(self):
        if self.session:
            self.session.stop()

    def execute(self, sql):
        return [tuple(row) for row in self.session.sql(sql).collect()]

    def load(self, name, frame, types=None):
        """Writes a Parquet folder of two files, and returns its path."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        arrow = {"FLOAT": "float32", "REAL": "float32", "INT": "int32", "BIGINT": "int64", "DATE": "date32"}
        table = pa.Table.from_pandas(frame, preserve_index=False)
        for column, sql_type in (types or {}).items():
            if alias := arrow.get(sql_type.split()[0].upper()):
                table = table.set_column(table.column_names.index(column), column, table[column].cast(alias))
        folder = Path(tempfile.mkdtemp(dir=self.folder)) / name
        folder.mkdir()
        half = len(table) // 2
        for i, part in enumerate((table[:half], table[half:])):
            pq.write_table(part, folder / f"part-{i}.parquet", coerce_timestamps="us")
        return str(folder)


def in_small_pieces(monkeypatch):
    """So that a small table takes the ways of a large one."""
    monkeypatch.setattr("trees.sources.sql.pieces._MOST_ROWS", 1_300)
    monkeypatch.setattr("trees.sources.sql.engines.postgresql._MOST_PAGES", 12)
    monkeypatch.setattr("trees.sources.sql.engines.postgresql_pieces._COPIED_BYTES", 50_000)


def serve_or_skip(server):
    try:
        with server:
            yield server
    except MissingProgramError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def mariadb():
    yield from serve_or_skip(MariaDB())


@pytest.fixture(scope="session")
def mysql():
    yield from serve_or_skip(MySQL())


@pytest.fixture(scope="session")
def postgresql():
    yield from serve_or_skip(PostgreSQL())


@pytest.fixture(scope="session")
def sqlite():
    yield from serve_or_skip(SQLite())


@pytest.fixture(scope="session")
def redis_server():
    yield from serve_or_skip(Redis())


@pytest.fixture(scope="session")
def spark():
    yield from serve_or_skip(Spark())
