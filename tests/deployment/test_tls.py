"""Encryption and certificates, on real servers: for data sources, a team's database, and its broker."""

import ssl
from contextlib import closing

import kombu
import pytest
import redis
import trustme
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from chaidweb import InputError, environment
from tests.servers import DATABASES, MariaDB, MySQL, PostgreSQL, Redis, serve_or_skip
from trees.sources.sql.address import Address
from trees.sources.sql.connect import open_session

IS_ENCRYPTED = {
    "mysql": "SHOW STATUS LIKE 'Ssl_cipher'",
    "postgresql": "SELECT cipher FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Our authority's certificate, a stranger's, and one that ours gave to 127.0.0.1 but not to localhost."""
    folder, ours = tmp_path_factory.mktemp("certificates"), trustme.CA()
    pems = {
        "ours": ours.cert_pem,
        "strangers": trustme.CA().cert_pem,
        "server": ours.issue_cert("127.0.0.1").private_key_and_cert_chain_pem,
    }
    for name, pem in pems.items():
        pem.write_to_path(folder / name)
    return {name: str(folder / name) for name in pems}


@pytest.fixture(autouse=True)
def _no_authorities_in_the_environment(monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR", "PGSSLROOTCERT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def secure_mysql(files):
    yield from serve_or_skip(MySQL(certificate=files["server"]))


@pytest.fixture(scope="module")
def secure_mariadb(files):
    yield from serve_or_skip(MariaDB(certificate=files["server"]))


@pytest.fixture(scope="module")
def secure_postgresql(files):
    yield from serve_or_skip(PostgreSQL(certificate=files["server"]))


@pytest.fixture(scope="module")
def secure_redis(files):
    yield from serve_or_skip(Redis(certificate=files["server"]))


@pytest.fixture(params=DATABASES)
def secure(request):
    return request.getfixturevalue(f"secure_{request.param}")


def misnamed(url):
    return url.replace("127.0.0.1", "localhost")


def source_is_encrypted(url):
    address = Address.parse(url)
    with open_session(address) as session:
        return bool(next(session.batches(IS_ENCRYPTED[address.engine]))[0][-1])


@pytest.fixture
def team_is_encrypted(monkeypatch, django_db_blocker):
    def ask(url):
        monkeypatch.setenv("CHAIDWEB_DATABASE_URL", url)
        connection = ConnectionHandler({"default": environment.database()})["default"]
        with django_db_blocker.unblock(), closing(connection), connection.cursor() as cursor:
            cursor.execute(IS_ENCRYPTED["mysql"])
            return bool(cursor.fetchone()[-1])

    return ask


def test_a_source_is_encrypted_unless_that_is_turned_off(secure):
    endings = ("", "?tls=require", "?tls=disable")

    assert [source_is_encrypted(secure.url + ending) for ending in endings] == [True, True, False]


def test_a_sources_certificate_needs_the_right_authority_and_name(secure, files):
    trusting = f"{secure.url}?ssl_ca={files['ours']}"

    assert source_is_encrypted(trusting)
    for url in (f"{secure.url}?ssl_ca={files['strangers']}", f"{secure.url}?tls=verify", misnamed(trusting)):
        with pytest.raises(InputError, match=r"certificate of .* was not accepted"):
            source_is_encrypted(url)
    with pytest.raises(InputError, match="PEM certificates"):
        source_is_encrypted(f"{secure.url}?ssl_ca={files['ours']}.absent")


@pytest.mark.parametrize("place", ["system", "SSL_CERT_FILE"])
def test_verify_trusts_the_machines_authorities(secure, files, monkeypatch, place):
    if place == "system":
        paths = ssl.get_default_verify_paths()._replace(cafile=files["ours"])
        monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    else:
        monkeypatch.setenv(place, files["ours"])

    assert source_is_encrypted(f"{secure.url}?tls=verify")


def test_postgresql_trusts_the_authorities_that_its_own_tools_do(secure_postgresql, files, monkeypatch):
    monkeypatch.setenv("PGSSLROOTCERT", files["ours"])

    assert source_is_encrypted(f"{secure_postgresql.url}?tls=verify")


@pytest.mark.parametrize("engine", ["mariadb", "postgresql"])
def test_a_source_without_tls_is_refused_where_it_is_required(request, engine):
    url = request.getfixturevalue(engine).url

    assert not source_is_encrypted(url)
    for mode in ("require", "verify"):
        with pytest.raises(InputError, match="SSL"):
            source_is_encrypted(f"{url}?tls={mode}")


@pytest.mark.parametrize(
    "ending",
    ["ssl_ca={}", "ssl-ca={}", "tls=verify", "tls=verify&ssl_verify_cert=true", "ssl_verify_identity=true"],
)
def test_a_teams_database_needs_the_right_authority_and_name(
    secure_mysql, mariadb, files, team_is_encrypted, monkeypatch, ending
):
    def connect(url, authority):
        if "{}" not in ending:
            monkeypatch.setenv("SSL_CERT_FILE", files[authority])
        return team_is_encrypted(f"{url}?{ending.format(files[authority])}")

    assert connect(secure_mysql.url, "ours")
    for url, authority, cause in [
        (secure_mysql.url, "strangers", "CERTIFICATE_VERIFY_FAILED"),
        (misnamed(secure_mysql.url), "ours", "Hostname mismatch"),
        (mariadb.url, "ours", "SSL is required"),
    ]:
        with pytest.raises(OperationalError, match=cause):
            connect(url, authority)


def test_a_teams_database_takes_the_weaker_modes_too(secure_mysql, mariadb, files, team_is_encrypted):
    url, any_name = misnamed(secure_mysql.url), "?ssl_verify_identity=false&ssl_ca="
    endings = ("", "?tls=require", any_name + files["ours"], "?tls=disable")

    assert [team_is_encrypted(url + ending) for ending in endings] == [True, True, True, False]
    for refused in (url + any_name + files["strangers"], f"{mariadb.url}?tls=require"):
        with pytest.raises(OperationalError, match="SSL"):
            team_is_encrypted(refused)


@pytest.mark.parametrize("ending", ["ssl_ca=", "ssl_ca=/absent", "ssl_mode=REQUIRED", "ssl=true", "tls=yes"])
def test_a_mistaken_tls_option_for_a_teams_database_stops_the_start(monkeypatch, ending):
    monkeypatch.setenv("CHAIDWEB_DATABASE_URL", f"mysql://team:hunter2@127.0.0.1/team?{ending}")

    with pytest.raises(InputError, match=r"CHAIDWEB_DATABASE_URL|ssl_ca") as refusal:
        environment.database()

    assert "hunter2" not in str(refusal.value)


def test_a_teams_password_may_be_in_any_script(secure_mysql, team_is_encrypted):
    secure_mysql.execute("CREATE USER team IDENTIFIED BY 'é말'")
    secure_mysql.execute("GRANT ALL ON *.* TO team")

    assert team_is_encrypted(f"mysql://team:é말@127.0.0.1:{secure_mysql.port}/survey")


def test_a_brokers_certificate_needs_the_right_authority_and_name(secure_redis, files, monkeypatch):
    def connect(url):
        monkeypatch.setenv("CHAIDWEB_BROKER_URL", url)
        with kombu.Connection(environment.broker_url()) as connection:
            return connection.channel().client.ping()

    trusting = f"{secure_redis.url}?ssl_ca_certs={files['ours']}"

    assert connect(trusting)
    for url in (secure_redis.url, misnamed(trusting)):
        with pytest.raises(redis.ConnectionError, match="CERTIFICATE_VERIFY_FAILED"):
            connect(url)
