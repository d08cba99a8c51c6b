"""The index against what independent readers find in the real packages."""

from collections import defaultdict

import pytest

from corpus import expected, needs_corpus
from projects import rows

pytestmark = needs_corpus


def as_expected_lines(index):
    found = {}
    for row in index.sql("FROM packages").to_pylist():
        found[row["package"]] = line = {key: row[key] for key in ("file", "package", "status")}
        assert (row["problem"] is None) == (row["status"] == "ok")
        if row["status"] == "ok":
            line |= {"ue4": row["ue4_version"], "ue5": row["ue5_version"]}
            line |= {"assets": {}, "hard": {}, "soft": {}}
    for package, name, class_name in rows(index.sql("SELECT package, name, class FROM assets")):
        found[package]["assets"][name] = {"name": name, "class": class_name, "tags": {}}
    for package, asset, key, value in rows(index.sql("FROM tags")):
        found[package]["assets"][asset]["tags"][key] = value
    references = index.sql("FROM dependencies WHERE kind <> 'external'")
    for package, target, kind, in_game in rows(references):
        assert target not in found[package][kind]
        found[package][kind][target] = in_game
    return found


@pytest.mark.slow
def test_every_expected_line_matches(corpus):
    by_project = defaultdict(list)
    for line in expected("packages"):
        by_project[line["project"]].append(line)
    assert sum(map(len, by_project.values())) == 1268

    for project, lines in by_project.items():
        found = as_expected_lines(corpus(project))
        assert len(found) == len(lines)
        for line in lines:
            actual, wanted = {**found[line["package"]], "project": project}, dict(line)
            if "assets" in line:
                wanted["assets"] = {asset["name"]: asset for asset in line["assets"]}
                for asset in line["assets"]:
                    tags = actual["assets"][asset["name"]]["tags"]
                    tags |= {k: None for k in tags if asset["tags"].get(k, "") is None}
            assert actual == wanted


@pytest.mark.parametrize("name", ["gas-documentation", "als-refactored", "elementus"])
def test_each_package_has_one_main_asset_and_it_is_no_generated_class(corpus, name):
    query = """SELECT count(*) FILTER (is_main), bool_or(is_main AND class LIKE '%GeneratedClass')
               FROM assets GROUP BY package"""

    assert set(rows(corpus(name).sql(query))) == {(1, False)}


def test_external_actors_carry_their_label_and_map(corpus):
    index = corpus("als-refactored")
    query = """SELECT count(*), count(label), count(DISTINCT a.map), count(d.target)
               FROM assets a LEFT JOIN dependencies d
                 ON d.package = a.map AND d.target = a.package AND kind = 'external'
               WHERE a.package LIKE '%/__ExternalActors__/%'
                 AND a.map IN (SELECT package FROM World)"""

    assert rows(index.sql(query)) == [(216, 216, 2, 216)]


def test_an_answer_says_how_many_packages_it_could_not_see(corpus, notices):
    corpus("elementus").sql("FROM assets")

    assert "109 packages (109 lfs_pointer)" in notices
