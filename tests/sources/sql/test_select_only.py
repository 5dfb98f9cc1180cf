import pytest

from trees.base.errors import InputError
from trees.sources.sql.engines.select_only import checked_select


@pytest.mark.parametrize(
    ("dialect", "query"),
    [
        ("mysql", ";"),
        ("mysql", "DROP TABLE a"),
        ("mysql", "SELECT 1; SELECT 2"),
        ("mysql", "SELECT * FROM a INTO OUTFILE 'a.txt'"),
        ("mysql", "SELECT 1 /*!50000 , 2 */"),
        ("mysql", "SELECT 1 /*M! , 2 */"),
        ("mysql", "SELECT * FROM (SELECT * FROM a FOR UPDATE) b"),
        ("mysql", "SELECT * FROM a LOCK IN SHARE MODE"),
        ("mysql", "SELECT 1) AS t, (SELECT 2"),
        ("mysql", "SELECT LOAD_FILE('a.txt')"),
        ("mysql", "SELECT 'open"),
        ("postgres", "WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone"),
        ("postgres", "WITH b AS (SELECT 1) UPDATE a SET x = 1"),
        ("postgres", "SELECT * INTO b FROM a"),
        ("postgres", "SELECT pg_catalog.\"set_config\"('statement_timeout', '0', false)"),
        ("spark", "SELECT TRANSFORM(x) USING 'cat' AS y FROM a"),
        ("spark", "SELECT reflect('java.util.UUID', 'randomUUID')"),
    ],
)
def test_anything_but_one_plain_select_is_refused(dialect, query):
    with pytest.raises(InputError, match="query"):
        checked_select(query, dialect)


@pytest.mark.parametrize(
    ("dialect", "query"),
    [
        (
            "mysql",
            r"SELECT `a``;b`, 'it\'s; /*! INTO */ -- 5%', x'41', _utf8mb4'é', 1--1, .5, 1e-3 FROM 2024a",
        ),
        ("mysql", "WITH b AS (SELECT 1 AS x) SELECT x FROM b UNION ALL (SELECT 2) ORDER  BY x"),
        ("postgres", r"""SELECT $$a;b$$, $q$'$q$, E'\'', '\', "a""b"::int, j->>'k', j #> '{a}' FROM s.a"""),
        ("spark", "SELECT '${x}', 1L, 2.5D, r'a' FROM parquet.`/data/a`"),
    ],
)
def test_a_select_is_passed_on_as_typed_without_its_comments(dialect, query):
    assert checked_select(f"/* mine */ {query} -- the end\n;\n", dialect) == query
