"""What we rely on in DuckDB. If a new release fails here, `ueindex.sql` is the place to mend."""

import re
from pathlib import Path

import duckdb
import pytest

import ueindex
from ueindex.sql import comparisons, errors, read_only, tree
from ueindex.sql.filters import proven_filters
from ueindex.sql.parser import Parser
from ueindex.sql.quoting import identifier, literal
from ueindex.sql.statement import Statement, split


@pytest.fixture(scope="module")
def db():
    with duckdb.connect() as connection:
        connection.execute(
            "CREATE VIEW t AS SELECT 'Ab_C' COLLATE NOCASE AS n, 2 AS k, {x: 1} AS s"
        )
        yield connection


def error_of(db, query):
    with pytest.raises(duckdb.Error) as caught:
        db.execute(query).fetchall()
    return caught.value


@pytest.mark.parametrize("text", ["", "it's", 'a"b', "a\\", "a\0b", "é --;"])
def test_quoted_text_stays_text(db, text):
    result = db.sql(f"SELECT {literal(text)} AS {identifier('c' + text)}")

    assert (result.fetchall(), result.columns) == ([(text,)], ["c" + text.replace("\0", " ")])


@pytest.mark.parametrize(
    "expression",
    [
        "CASE k WHEN 2 THEN '' ELSE 'it''s' END",
        "n COLLATE \"binary\" NOT IN ('ab_c') AND s.x BETWEEN 0 AND 1.5",
        "[x + k FOR x IN [1, 2] IF x > 1]",
        "(SELECT count(*) FROM t u WHERE u.k = t.k) + row_number() OVER ()",
        "TRY_CAST(n AS INTEGER) IS NULL",
    ],
)
def test_a_tree_turns_back_into_the_same_sql(db, expression):
    again = tree.as_sql(Parser(db), read_only.parse_condition(Parser(db), expression))

    assert db.sql(f"SELECT ({again}) IS NOT DISTINCT FROM ({expression}) FROM t").fetchall()[0][0]


def test_a_statement_tells_what_it_names(db):
    query = "WITH w AS (FROM A) SELECT 0 AS z, b.s.x FROM w JOIN B b USING (k) WHERE z > 1 AND y"
    statement = Statement(Parser(db), query)
    named = {s.table: {tree.chain_of(node) for node in s.columns} for s in statement.scans}

    assert statement.tables == ["A", "B"]
    assert set(statement.chains) == {("b", "s", "x"), ("k",), ("z",), ("y",)}
    assert statement.used_aliases("B") == {"z"}
    assert named["B"] == {("b", "s", "x"), ("z",), ("y",)}
    assert ("y",) in named["A"]
    assert [len(scan.conditions) for scan in statement.scans if scan.table == "B"] == [2]
    assert ("t", "a b") in Statement(Parser(db), 'PIVOT t ON t."a b"').chains
    assert split("SELECT ';'; -- ;\n FROM t;") == ["SELECT ';'", " -- ;\n FROM t"]


def test_only_plain_conditions_are_proven(db):
    statement = Statement(
        Parser(db), "FROM t u JOIN v USING (n) WHERE u.n LIKE 'a%' AND k > random()"
    )

    ((conditions, joined),) = proven_filters(statement, "t", "n", "k")

    assert ([tree.chain_of(n) for n in tree.columns(conditions)], joined) == ([("n",)], "v")


@pytest.mark.parametrize(
    ("condition", "form", "is_negated"),
    [
        ("'a' = n", comparisons.EQUALS, False),
        ("n NOT IN ('a')", comparisons.EQUALS, True),
        ("n IN ['a']", comparisons.EQUALS, False),
        ("n = ANY (['a'])", comparisons.EQUALS, False),
        ("n IS DISTINCT FROM 'a'", comparisons.EQUALS, True),
        ("CASE n WHEN 'a' THEN 1 END", comparisons.EQUALS, False),
        ("n NOT LIKE 'a'", comparisons.LIKE, True),
        ("n ILIKE 'a'", comparisons.ILIKE, False),
        ("n GLOB 'a'", comparisons.GLOB, False),
        ("n >= 'a'", comparisons.ORDERS, False),
        ("n SIMILAR TO 'a'", comparisons.REGEXES[1], False),
    ],
)
def test_each_way_to_compare_is_seen(db, condition, form, is_negated):
    (found,) = comparisons.comparisons(read_only.parse_condition(Parser(db), condition))

    assert (tree.chain_of(found.subject), tree.text_of(found.other)) == (("n",), "a")
    assert (found.form, found.is_negated) == (form, is_negated)


def test_what_combines_rows(db):
    combining = [
        *(
            "SELECT max(k) FROM t",
            "SELECT count(*) FROM t",
            "FROM t LIMIT 1",
            "FROM t EXCEPT FROM t",
        ),
        *("FROM t ANTI JOIN t u USING (k)", "FROM t LEFT JOIN t u USING (k)"),
        *("FROM t WHERE k NOT IN (SELECT 1)", "SELECT DISTINCT ON (k) n FROM t"),
    ]
    plain = ["SELECT lower(n) FROM (FROM t) JOIN t u USING (k) UNION ALL SELECT 'a' ORDER BY 1"]

    assert [
        q for q in combining + plain if tree.combines_rows(Parser(db), tree.parse(Parser(db), q))
    ] == combining


def test_the_functions_that_the_manual_says_ignore_case_do(db):
    ignoring = [
        *("n = 'ab_c'", "n IN ('ab_c')", "n < 'AC' AND n > 'aa'", "n LIKE 'ab%'", "n GLOB 'ab*'"),
        *("contains(n, 'ab')", "starts_with(n, 'ab')", "instr(n, 'ab') = 1", "left(n, 1) = 'a'"),
    ]
    heeding = [
        *("regexp_matches(n, 'ab')", "n SIMILAR TO 'ab.*'", "ends_with(n, '_c')"),
        *("length(replace(n, 'ab', '')) = 2", "len(string_split(n, 'B')) = 2"),
    ]

    assert [
        e for e in ignoring + heeding if db.sql(f"SELECT {e} FROM t").fetchall()[0][0]
    ] == ignoring


def test_errors_are_understood(db):
    assert errors.missing_table(error_of(db, "FROM nope")) == "nope"
    assert errors.missing_function(error_of(db, "SELECT nope(1)")) == "nope"
    for query in ("nope FROM t", "t.nope FROM t", "nope.x FROM t", "s.nope FROM t"):
        assert errors.missing_column(error_of(db, f"SELECT {query}")) == "nope"
    assert errors.missing_column(error_of(db, "FROM t JOIN t u USING (nope)")) == "nope"
    assert errors.missing_field(error_of(db, "SELECT t.k.x FROM t")) == ("k", "x")
    assert errors.ungrouped_column(error_of(db, "SELECT max(k), t.n FROM t")) == "n"
    assert errors.mixes_collations(error_of(db, 'SELECT n COLLATE "binary" = n FROM t'))
    assert "SELECT" not in errors.explanation(error_of(db, "SELECT nope FROM t"))
    assert not errors.is_corrupt(error_of(db, "SELECT 'Corrupt database file'::INT"))


def test_windows_may_say_in_any_words_that_a_file_is_held():
    refusal = 'IO Error: Cannot open file "a.duckdb": '

    assert errors.is_held(duckdb.IOException(refusal + "Sharing violation.\r\n"))
    assert not errors.is_held(duckdb.IOException(refusal + "Permission denied"))


def test_errors_about_files_are_understood(db, tmp_path):
    file = tmp_path / "a.duckdb"
    db.execute(f"ATTACH '{file}' AS a; CREATE TABLE a.t AS FROM range(9)")
    assert errors.is_held(error_of(db, f"ATTACH '{file}' AS b"))

    db.execute("DETACH a")
    file.write_bytes(file.read_bytes()[:20_000])
    assert errors.is_corrupt(error_of(db, f"ATTACH '{file}' AS a; FROM a.t"))


def test_nothing_else_knows_the_tree():
    root = Path(ueindex.__file__).parent
    words = re.compile(r"serialize_sql|COLUMN_REF|BASE_TABLE|select_list|from_table|Binder Error")

    knowing = {file.parent for file in root.rglob("*.py") if words.search(file.read_text("utf-8"))}

    assert knowing == {root / "sql"}
