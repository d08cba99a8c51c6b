"""`ueindex mcp`, driven over stdio by the client of the mcp package."""

import os
import re
import shutil
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec

import psutil
import pyarrow as pa
import pytest
from filelock import FileLock

from corpus import CORPUS, needs, needs_corpus
from projects import LFS_POINTER
from repositories import Repo, needs_git, plain_git  # noqa: F401
from ueindex.user_names import Mask
from ueindex_cli.app import run
from ueindex_cli.server.answers import Answer, failure, page

needs_mcp = needs(find_spec("mcp"), "the extra ueindex[mcp]")
GAS = CORPUS / "gas-documentation"
ENDLESS = "SELECT count(*) FROM assets, range(1000000000000000) t(i) WHERE hash(i, name) = 7"


class Served:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments)

    def __call__(self, tool, fails=False, **arguments):
        result = self.start(tool, **arguments).result(120)
        (content,) = result.content
        assert result.is_error == fails, content.text
        assert len(content.text) <= 20_000
        return content.text


@contextmanager
def serving(root, *options):
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    words = ["-m", "ueindex_cli", "mcp", "--project", str(root), *options]
    command = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(command)) as client,
    ):
        yield Served(portal, client)


@pytest.fixture(scope="module")
def gas():
    with serving(GAS, "--timeout", "100", "--memory", "700") as served:
        yield served


def workers():
    children = psutil.Process().children(recursive=True)
    return [p for p in children if p.status() != "zombie" and "server.worker" in str(p.cmdline())]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@needs_mcp
@needs_corpus
class TestOnTheCorpus:
    def test_the_tools_are_read_only_and_described(self, gas):
        tools = {tool.name: tool for tool in gas.portal.call(gas.client.list_tools).tools}

        assert " ".join(tools) == "find sql tags show grep refs diff log check"
        assert all(tool.annotations.read_only_hint for tool in tools.values())
        assert all(50 < len(tool.description) < 2000 for tool in tools.values())
        assert tools["sql"].input_schema["required"] == ["query"]
        assert "blueprint_calls(" in tools["sql"].description
        assert "never false" in gas.client.instructions

    def test_each_tool_answers(self, gas):
        hero = "/Game/GASDocumentation/Characters/Hero/BP_HeroCharacter"
        logo = "SELECT Dimensions FROM Texture2D WHERE name = 'UE4Man_Logo_N'"

        assert f"{hero}\tBP_HeroCharacter\tBlueprint\n" in gas("find", query="+BP_HeroCharacter")
        assert "\t512x512\tfalse\n" in gas(
            "find", query="+UE4Man_Logo_N", columns="Dimensions,SRGB"
        )
        assert gas("sql", query=logo) == "Dimensions\n512x512\n[1 row]"
        assert "\nDimensions\ttag\tsize\t" in gas("tags", class_name="Texture2D")
        assert gas("show", asset="BP_HeroCharacter").startswith(f"Blueprint {hero} : ")
        assert "/GE_StaminaRegen  (Blueprint, hard)" in gas("refs", asset=hero, hard=True)
        assert "no finding is severe enough" in gas("check", select="textures,blueprints")
        assert "/GA_Sprint_BP\t" in gas("grep", text="Ability.Sprint")
        assert re.search(r"Failed\. 1 rule on \d+ pack", gas("check", select=["missing-reference"]))

    def test_a_long_answer_comes_in_pages_that_lose_nothing(self, gas, corpus):
        query = "SELECT package, target FROM dependencies ORDER BY ALL"
        offset, seen = 0, []
        while offset is not None:
            _, *lines, count = gas("sql", query=query, offset=offset).split("\n")
            seen += lines
            offset = int(more[1]) if (more := re.search(r"offset=(\d+)", count)) else None

        whole = corpus("gas-documentation").sql(query).to_pylist()
        assert seen == ["\t".join(row.values()) for row in whole]
        assert count.endswith(f" of {len(whole):,} rows.]")

    def test_unknowns_and_remedies_come_with_their_own_answer(self, gas):
        assert "\nNotice: Unknown" in gas("sql", query="SELECT Format FROM Texture2D")
        assert "Notice" not in gas("sql", query="SELECT 1")
        assert "Did you mean Triangles" in gas("find", fails=True, query="Trianglez>0")
        assert ", meshes, " in gas("check", fails=True, select="zzz")
        assert "It has EventGraph" in gas("show", fails=True, asset="UI_HUD", graph="zzz")
        assert "Did you mean reverse" in gas("refs", fails=True, asset="A", reversed=True)

    def test_user_names_are_masked(self, gas, corpus):
        query = "SELECT value FROM tags WHERE value LIKE '%/Users/%'"
        stored = str(corpus("gas-documentation").sql(query)["value"].to_pylist())
        assert set(re.findall(r"/Users/([^/]+)/", stored)) - {"USER"}

        for text in (gas("sql", query=query), gas("grep", text="/Users/")):
            assert set(re.findall(r"/Users/([^/\s]+)/", text)) == {"USER"}

    def test_what_reaches_outside_is_refused(self, gas, tmp_path):
        outside = shutil.copy(next(GAS.rglob("BP_HeroCharacter.uasset")), tmp_path)
        for tool, arguments, words in [
            ("sql", {"query": f"FROM read_blob('{outside}')"}, "can only read the index"),
            ("sql", {"query": f"COPY assets TO '{tmp_path}/a.csv'"}, "can only read the index"),
            ("show", {"asset": outside}, "outside the project"),
            ("show", {"asset": os.path.relpath(outside, GAS)}, "outside the project"),
            ("refs", {"asset": outside}, "outside the project"),
            ("check", {"files": ["Content", outside]}, "outside the project"),
            ("diff", {"paths": [".."]}, "outside the project"),
            ("diff", {"old": f"--output={tmp_path}/a"}, "looks like an option"),
            ("diff", {"old": "HEAD..--all"}, "looks like an option"),
            ("log", {"asset": outside}, "outside the project"),
            ("log", {"asset": "A", "revisions": "--all"}, "looks like an option"),
            ("find", {"at": "--all"}, "looks like an option"),
            ("log", {"asset": "A", "limit": -1}, "out of range"),
            ("check", {"since": "-p"}, "looks like an option"),
        ]:
            assert words in gas(tool, fails=True, **arguments)
        assert len(list(tmp_path.iterdir())) == 1

    def test_many_calls_at_once_each_get_their_own_answer(self, gas):
        calls = [gas.start("sql", query=f"SELECT {n} AS n FROM assets LIMIT 1") for n in range(12)]

        texts = [call.result(120).content[0].text for call in calls]

        assert texts == [f"n\n{n}\n[1 row]" for n in range(12)]

    def test_a_query_is_stopped_at_the_limit_on_memory(self, gas):
        uncounted = "SELECT sum(hash(repeat(i::VARCHAR, 100000000))) FROM range(30) t(i)"
        counted = "SELECT len(list(i)) FROM range(10000000000) t(i)"

        assert "memory limit of 700 MiB" in gas("sql", fails=True, query=uncounted)
        assert "Stopped at the memory limit" in gas("sql", fails=True, query=counted)
        assert "[1 row]" in gas("find", query="+BP_HeroCharacter")

    def test_an_endless_query_blocks_nothing_and_can_be_cancelled(self, gas, corpus):
        gas("sql", query="SELECT 1")
        before = {each: each.cpu_times().user for each in workers()}
        endless = gas.start("sql", query=ENDLESS)
        (busy,) = wait_for(lambda: [p for p in before if p.cpu_times().user > before[p] + 0.5])

        assert "[1 row]" in gas("find", query="+BP_HeroCharacter")
        assert corpus("gas-documentation").scan(full=True).read
        assert not endless.done()
        endless.cancel()

        wait_for(lambda: not busy.is_running())
        assert "[1 row]" in gas("find", query="+BP_HeroCharacter")


@needs_mcp
@needs_git
@pytest.mark.slow
def test_answers_follow_the_files_and_a_query_has_a_time_limit(project, tmp_path):
    project.asset("/Game/T_A", tags={"SRGB": "True"})
    (git := Repo(project.root)).commit()
    with serving(project.root, "--timeout", "3") as served:
        assert "/Game/T_A" in served("find", query="SRGB=true")
        project.asset("/Game/T_A", tags={"SRGB": "False"})
        assert "[0 rows]" in served("find", query="SRGB=true")
        assert "SRGB = True -> False" in served("diff", paths=["/Game/T_A"])
        assert "/Game/T_A" in served("find", query="SRGB=true", at="HEAD")
        git.commit(author="Mender")
        assert "[0 rows]" in served("sql", query="FROM Texture2D WHERE SRGB", at="HEAD")
        latest = served("log", asset="T_A", key="SRGB", limit=1)
        assert re.search("Mender.*true -> false.*There are earlier ones", latest, re.DOTALL)

        project.write("Content/T_B.uasset", LFS_POINTER)
        assert "Notice: Could not see inside 1 package" in served("find", query="SRGB=true")
        assert "Incomplete, and so no pass" in served("check")

        (project.root / "Content/Out").symlink_to(tmp_path)
        assert "leads out of the project" in served("find", fails=True)
        (project.root / "Content/Out").unlink()

        assert "time limit of 3 s" in served("sql", fails=True, query=ENDLESS)


@pytest.mark.parametrize(
    "body",
    [
        "x" * 100_000,
        "\x1b\n" * 100_000,
        pa.table({f"c{n}" * 50: ["é" * 9000] * 3 for n in range(99)}),
    ],
    ids=["a long line", "many lines", "wide rows"],
)
def test_a_page_keeps_its_size_its_notices_and_moves_on(body):
    notices = [f"{n}: {'so ' * 3000}" for n in range(9)]

    text = page(Answer(body, verdict="Failed."), 0, notices, Mask())

    assert len(text) <= 20_000
    assert int(re.search(r"offset=(\d+)", text)[1]) > 0
    assert all(words in text for words in ("\nFailed.\n", "Notice: 0:", "Notice: 8:"))


def test_a_long_error_keeps_its_remedy_and_names_no_user():
    text = failure(f"C:/Users/ann/Game: {'x' * 50_000} Check the path.", [], None)

    assert len(text) <= 20_000
    assert re.fullmatch(r"C:/Users/USER/Game: .* Check the path\.", text)


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    monkeypatch.delitem(sys.modules, "ueindex_cli.server.app", raising=False)

    assert run(["mcp"]) == 2
    assert "ueindex[mcp]" in capsys.readouterr().err


@needs_mcp
@pytest.mark.slow
def test_a_call_is_not_timed_while_it_waits_for_the_index(project):
    project.asset("/Game/T_A")
    with serving(project.root, "--timeout", "3") as served:
        served("find")
        with FileLock(f"{project.open().path}.ueindex-lock"):
            waiting = served.start("find")
            time.sleep(3.5)

        assert "/Game/T_A" in waiting.result(120).content[0].text
