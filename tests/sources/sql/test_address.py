from dataclasses import replace
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaidweb.cli import main
from trees.base.errors import InputError
from trees.sources.sql.address import Address, is_address


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("mariadb://ana:p@ss/w#rd@db:3307/shop", Address("mysql", "db", 3307, "shop", "ana", "p@ss/w#rd")),
        (
            "postgres://ana@[::1]/a%20b?tls=verify",
            Address("postgresql", "::1", None, "a b", "ana", tls="verify"),
        ),
        (
            "mysql://db/a?ssl_ca=/a%20b.pem",
            Address("mysql", "db", None, "a", tls="verify", ssl_ca="/a b.pem"),
        ),
        ("spark://local-cluster[2, 1, 1024]", Address("spark", master="local-cluster[2,1,1024]")),
        ("spark://main:7077", Address("spark", "main", 7077, master="spark://main:7077")),
        ("sc://main/;token=abc", Address("spark", "main", password="abc", master="sc://main")),
    ],
)
def test_an_address_is_read_and_is_shown_without_its_password(url, expected):
    assert is_address(url)
    assert Address.parse(url) == expected
    assert Address.parse(str(expected)) == replace(expected, password="")


@settings(derandomize=True, max_examples=50)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_any_password_survives_the_url(password):
    assert Address.parse(f"mysql://ana:{quote(password)}@db/shop").password == password


@pytest.mark.parametrize(
    "url",
    [
        "mysql://ana:hunter2/shop",
        "mysql://ana:hunter2@db",
        "mysql://db/a?hunter2=1",
        "msql://a:hunter2@b/c",
        "mysql://a:hunter2@db/a?ssl_ca=",
        "mysql://a:hunter2@db/a?ssl_ca=ca.pem&tls=disable",
    ],
)
def test_a_mistyped_address_is_refused_without_showing_its_password(url, capsys):
    with pytest.raises(InputError):
        Address.parse(url)
    assert main(["inspect", url]) == 1
    assert "hunter2" not in capsys.readouterr().err
