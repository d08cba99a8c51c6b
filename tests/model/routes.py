"""Asks one question of a random project by every route, and holds each answer to the truth.

`python tests/model/routes.py 2000` tries that many questions.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent))

import pytest

import ueindex
from model.worlds import FOLDERS, SHADOWS, World
from projects import Notices, Project, rows

QUESTIONS_PER_WORLD = 5
_ASKED = (
    *((name, "Damage") for name in ("Weapon", "Rocket", "Effect", "Burn", "Node", "Aim", "Aim")),
    *((name, key) for name in ("Turret", "Blueprint") for key in ("Damage", "Sight.Damage")),
    *(("BP_1_C", key) for key in ("Damage", "Bonus")),
    ("DirectionalLightComponent", SHADOWS),
    ("MaterialInterface", "Parameter.Glow"),
)
_TESTS = ("{key} > {most}", "greatest({key}, 0) > {most}", "if({key} > {most}, true, false)")
_TITLE = "coalesce(label, name)"


class Question:
    """Which objects of a class, perhaps in one folder, have a value over a limit?"""

    def __init__(self, world, random, folder):
        self.world, self.random, self.scratch = world, random, folder
        self.class_name, self.key = random.choice(_ASKED)
        self.most, self.folder = random.choice([15, 25, 35]), random.choice([*FOLDERS, "/Game"])
        self.column = f'"{self.key}"' if self.key.startswith("Param") else self.key
        self.test = random.choice(_TESTS).format(key=self.column, most=self.most)
        here = [s for s in world.subjects if s.home.startswith(f"{self.folder}/")]
        self.members = {s[:2]: s.values[self.key] for s in here if self.class_name in s.classes}
        self.over = {each for each, value in self.members.items() if value.number > self.most}
        self.untold = {s[:2] for s in here if not s.is_class_told}
        self.untold |= {each for each, value in self.members.items() if not value.is_told}
        self.within = f"starts_with(coalesce(map, package), '{self.folder}/')"
        self.search = f"IsA={self.class_name} Path={self.folder}/..."

    def __str__(self):
        return f"{self.class_name} in {self.folder} with {self.test}"

    def open(self, source=None):
        """An export, or else the project, with a fresh index or one that others have used."""
        self.notices = Notices()
        fresh = self.scratch / f"{self.random.getrandbits(64)}.duckdb"
        index = fresh if self.random.random() < 0.3 else self.scratch / "used.duckdb"
        if source:
            return ueindex.open(source, reporter=self.notices)
        return ueindex.open(self.world.project.root, index=index, reporter=self.notices)

    def says_unknown(self):
        return any(re.search("unknown|holds no", each, re.I) for each in self.notices.messages)

    def hold(self, found, wanted, *, may_lack=()):
        """What is found is true, and what is left out is untold and was reported."""
        assert len(found) == len(set(found)), found
        assert set(found) <= wanted, (found, wanted)
        assert wanted - set(found) <= self.untold | set(may_lack), (found, wanted, self.notices)
        assert self.says_unknown() or set(found) == wanted, (found, wanted)
        assert self.untold or may_lack or not self.says_unknown(), self.notices

    def by_find(self, source=None, **more):
        for sign, wanted in ((">", self.over), ("<=", self.members.keys() - self.over)):
            search = f"{self.search} {self.key}{sign}{self.most}"
            found = self.open(source).find(search, columns=["label"]).to_pylist()
            self.hold([(r["package"], r["label"] or r["name"]) for r in found], wanted, **more)

    def by_count(self, source=None):
        counts = dict(rows(self.open(source).find(self.search, count_by=[self.key])))
        told = Counter(v.number for each, v in self.members.items() if each not in self.untold)
        every = Counter(value.number for value in self.members.values())
        unknown = counts.pop(None, 0)
        assert told <= Counter(counts) <= every, (counts, every)
        assert self.says_unknown() or (Counter(counts) == every and not unknown), (counts, every)
        assert self.untold or not self.says_unknown(), self.notices

    def by_view(self, source=None, **more):
        select = f"SELECT package, {_TITLE} FROM {self.class_name} WHERE {self.within}"
        every = rows(self.open(source).sql(select))
        self.hold(every, set(self.members), **more)
        over = rows(self.open(source).sql(f"{select} AND {self.test}"))
        self.hold(over, self.over, **more)
        plain = f"{self.column} > {self.most}"
        parts = " UNION ALL ".join(
            f"{select} AND {test}" for test in (plain, f"NOT {plain}", f"({plain}) IS NULL")
        )
        assert sorted(rows(self.open(source).sql(parts))) == sorted(every)

    def by_export(self):
        folder = self.scratch / "export"
        if not folder.exists():
            self.open().export(folder, properties=True)
        if self.class_name == "Node":
            with pytest.raises(ueindex.QueryError, match="holds no graph nodes"):
                self.by_view(folder)
        else:
            self.random.choice([self.by_find, self.by_count, self.by_view])(folder)

    def by_export_of_tags(self):
        """It holds less, so it may leave out or refuse anything, if it says so."""
        folder = self.scratch / "tags"
        if not folder.exists():
            self.open().export(folder)
        try:
            self.random.choice([self.by_find, self.by_view])(folder, may_lack=[*self.members, ""])
        except ueindex.QueryError as error:
            if "This export holds no" not in str(error):
                raise

    def check(self, **options):
        """The packages of the findings, of those that failed and of the unknown."""
        rule = "".join(f"{name} = {json.dumps(value)}\n" for name, value in options.items())
        self.world.project.configure(f"{self.world.config}[[rule]]\nid = 'x'\n{rule}")
        result = self.open().check(select="x")
        failed, unknown = (
            Counter(each.package for each in result.each() if each.outcome == outcome)
            for outcome in ("failed", "unknown")
        )
        over = Counter(package for package, _ in self.over)
        assert failed <= over, (failed, over)
        assert over.keys() <= (failed + unknown).keys(), (over, failed, unknown)
        assert unknown <= Counter(package for package, _ in self.untold), unknown
        assert {package for package, _ in self.over - self.untold} <= failed.keys()
        assert result.passed == (not failed and not unknown)
        return failed

    def by_require(self):
        require = f"({self.test}) IS NOT true"
        failed = self.check(**{"class": self.class_name}, paths=[self.folder], require=require)
        assert failed >= Counter(package for package, _ in self.over - self.untold)

    def by_query(self):
        query = f"SELECT package, {_TITLE} AS key FROM {self.class_name} WHERE {self.test}"
        self.check(query=query, paths=[self.folder])

    def by_renamed_column(self):
        inner = f"SELECT package, {_TITLE}, {self.test} FROM {self.class_name} WHERE {self.within}"
        query = f"WITH t(package, key, bad) AS ({inner}), u AS (FROM t) FROM u WHERE bad"
        self.check(query=query)

    def by_subquery(self):
        rows = f"FROM {self.class_name} c WHERE c.package = this.package AND {self.test}"
        holds = self.random.choice([f"NOT EXISTS ({rows})", f"(SELECT count(*) {rows}) = 0"])
        if self.random.random() < 0.5:
            self.check(require=holds, paths=[self.folder])
        else:
            query = f"SELECT package FROM packages this WHERE NOT {holds}"
            self.check(query=query, paths=[self.folder])


_ROUTES = [name for name in vars(Question) if name.startswith("by_")]
_EARLIER = ("FROM properties", "FROM objects", "FROM actors", "FROM components", "FROM assets")


def try_world(seed, folder, questions=QUESTIONS_PER_WORLD):
    random = Random(seed)
    world = World(Project(folder / "Game"), random)
    for _ in range(questions):
        question = Question(world, random, folder)
        question.open().sql(f"SELECT count(*) {random.choice(_EARLIER)}")
        for route in random.sample(_ROUTES, len(_ROUTES)):
            try:
                getattr(question, route)()
            except Exception as error:
                error.add_note(f"World {seed}, {route}: {question}")
                raise


if __name__ == "__main__":
    first = int(sys.argv[2]) if sys.argv[2:] else 0
    for seed in range(first, first + int(sys.argv[1]) // QUESTIONS_PER_WORLD):
        with tempfile.TemporaryDirectory() as name:
            try_world(seed, Path(name))
    print("Every answer held.")
