"""Every example in the docs runs, on the sample project under git, and prints what they show."""

import json
import re
import shlex
import subprocess
import textwrap

import pytest
import typer.main

import cooks
import ueindex
from cooking import cook, cooked
from corpus import BUILDS, REPOSITORY, SHARED, needs_corpus
from repositories import Repo, needs_git, plain_git  # noqa: F401
from ueindex_cli.app import build_app, run
from ueindex_cli.output import print_table
from ueparse import limits

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
COOKBOOK, GUIDE = REPOSITORY / "docs/cookbook.md", REPOSITORY / "docs/guide.md"
BLOCK = re.compile(
    r"^ *```(sh|console|sql|python|toml)\n(.*?)^ *```$(?:\s*^ *```text\n(?!ueindex )(.*?)^ *```$)?",
    re.MULTILINE | re.DOTALL,
)
"""An example and, if a text block follows at once, its output."""
COMMAND = re.compile(r"(ueindex|git|p4|gh|pipx?|python|pre-commit) ")
UNIX_ONLY = re.compile(r"&&|\|\||(^|\s)[#']|\s\\$")
SAMPLE_IN_A_CLONE = "testdata/SampleProject"


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def repository(sample, monkeypatch):
    git = Repo(sample)
    git("add", ".", ":!Content/Props/T_Unused_D.uasset")
    git("commit", "-m", "Start")
    git.commit()
    monkeypatch.chdir(sample)
    return sample


def run_command(capsys, line):
    words = shlex.split(line, comments=True)[1:]
    code, printed = run(words), capsys.readouterr()
    may_object = words[0] in ("check", "diff", "unused")
    assert code in ((0, 1) if may_object else (0,)), (words, printed.err)
    return printed


def shows(shown, out, err=""):
    """Spacing and times are free, `...` is any text, and stderr may be left out."""

    def plain(text):
        return re.sub(r"in [\d.]+ s\b", "in N s", " ".join(text.split()))

    parts = (re.escape(part.strip()) for part in re.split(r"\.\.\.|…", plain(shown)))
    pattern = ".*".join(parts)
    return any(re.fullmatch(pattern, plain(text)) for text in (out, out + err, err + out))


def test_output_is_compared_word_for_word():
    assert shows("a  1\n...\nDone in 0.1 s.", "a 1\nb 2\n", "Done in 2.31 s.\n")
    assert not shows("a 1", "a 2")
    assert not shows("a 1", "a 1\nb 2")


def sessions(code):
    """Each command of a console block, with the lines under it."""
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", textwrap.dedent(code), re.MULTILINE)


@needs_git
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page not in (COOKBOOK, GUIDE) and BLOCK.search(text_of(page))],
    ids=lambda page: page.name,
)
@pytest.mark.slow
def test_the_examples_run_and_print_what_is_shown(page, repository, capsys):
    for language, code, shown in BLOCK.findall(text_of(page)):
        printed = None
        if language == "sh":
            for line in map(str.strip, code.splitlines()):
                if line.startswith("ueindex "):
                    printed = run_command(capsys, line.replace(SAMPLE_IN_A_CLONE, "."))
        elif language == "console":
            for line, below in sessions(code):
                if line.startswith("ueindex ") and below.strip():
                    out, err = run_command(capsys, line)
                    assert shows(below, out, err), f"{line}\n{out}{err}"
        elif language == "sql":
            table = ueindex.open().sql(code)
            assert table.num_columns
            print_table(table)
            printed = capsys.readouterr()
        elif language == "python":
            exec(compile(code, str(page), "exec"), {})
            printed = capsys.readouterr()
        else:
            (repository / "ueindex.toml").write_text(code, encoding="utf-8")
            printed = run_command(capsys, "ueindex check")
        if shown and printed:
            assert shows(shown, *printed), f"{code}\n{''.join(printed)}"


@needs_git
def test_the_guide_works_from_start_to_end(sample, monkeypatch, capsys):
    """Git's commands run too, and so does the hook that the guide installs."""
    monkeypatch.chdir(sample)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Ann")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "ann@example.com")
    refused = []

    for language, code, _ in BLOCK.findall(text_of(GUIDE).partition("pip install .")[2]):
        if language == "toml":
            (sample / "ueindex.toml").write_text(code, encoding="utf-8")
            continue
        steps = sessions(code) or [(line, "") for line in code.splitlines()]
        for line, shown in steps:
            if line.startswith("git "):
                done = subprocess.run(shlex.split(line), capture_output=True, encoding="utf-8")
                printed = done.stdout, done.stderr
                refused += [line] * (done.returncode != 0)
            else:
                printed = run_command(capsys, line)
            assert not shown or shows(shown, *printed), f"{line}\n{''.join(printed)}"
    assert refused == ['git commit -m "Tidy up"']

    Repo(sample, create=False)("branch", "-M", "main")
    Repo(sample, create=False)("update-ref", "refs/remotes/origin/main", "HEAD")
    for line in re.findall(r"`(ueindex [^`]+)`", text_of(GUIDE)):
        run_command(capsys, line)


PUBLIC_PROJECTS = {
    "GASDocumentation": "corpus/gas-documentation",
    "ALS-Refactored": "corpus/als-refactored",
    "VFXBook": "samples/vfx-book",
}


def recipes():
    """Each command of the cookbook, with its section, its output and any public project."""
    for section in text_of(COOKBOOK).split("\n## ")[1:]:
        named = re.search(r"These are from ([\w-]+)", section)
        for _, code, _ in BLOCK.findall(section):
            ((line, shown),) = sessions(code)
            yield section.partition("\n")[0], line, shown, named and PUBLIC_PROJECTS[named[1]]


@pytest.mark.parametrize(
    ("line", "shown", "public"),
    [
        pytest.param(line, shown, public, id=line[8:70], marks=[needs_corpus] if public else [])
        for _, line, shown, public in recipes()
    ],
)
def test_a_recipe_prints_what_is_shown(line, shown, public, monkeypatch, capsys):
    monkeypatch.chdir(SHARED / public if public else REPOSITORY / SAMPLE_IN_A_CLONE)

    assert run(shlex.split(line)[1:]) == 0
    assert shown.strip()
    printed = capsys.readouterr().out
    assert shows(shown, printed), printed


GAS = "corpus/gas-documentation"
REAL_PROJECTS = {
    "Materials": "samples/ux-tools",
    "Levels and lighting": "samples/rts",
    "Text and localisation": "samples/string-table",
    "Audio": "corpus/als-refactored",
    "DataTables": "corpus/samples/als-community",
}
REGISTRY = (
    BUILDS.as_posix()
    + "/grappling-hook/Saved/Cooked/{}/Pavlov/Metadata/DevelopmentAssetRegistry.bin"
)
REAL_NAMES = {
    "Parameter.Roughness": "Parameter.Blob_Far_Size",
    "MI_Barrel": "MI_BoundsControl",
    "BP_Turret_C": "BP_Starbase_C",
    "Damage, Rounds FROM DT_Weapons WHERE Damage": (
        "class FROM MovementModelTable WHERE Aiming.Standing.RunSpeed"
    ),
    "DT_Weapons --row Rifle": "MovementModelTable --row Normal",
    "Find Targets": "Apply Gameplay Effect",
    "BP_GameMode": "BP_HeroCharacter",
    **dict.fromkeys(["T_Crate_D", "T_Rifle_D", "T_Barrel_D"], "UE4Man_Logo_N"),
    cooks.EARLIER: shlex.quote(REGISTRY.format("LinuxServer")),
    cooks.LATEST: shlex.quote(REGISTRY.format("WindowsNoEditor")),
}
# No default of the engine settles a format that was not saved, what only some assets declare, or
# what absent C++ may use.
MAY_BE_UNKNOWN = {
    *("EstimatedBytes", "Format", "Parameter.Blob_Far_Size", "gameplay_tags.is_used"),
}


@needs_corpus
@pytest.mark.parametrize(
    ("section", "line"),
    [
        pytest.param(section, line, id=line[8:70])
        for section, line, _, public in recipes()
        if not public
    ],
)
@pytest.mark.slow
def test_a_recipe_works_on_a_real_project(section, line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(SHARED / REAL_PROJECTS.get(section, GAS))
    for ours, real in REAL_NAMES.items():
        line = line.replace(ours, real)
    words = shlex.split(line)[1:]
    if "--build" in words:  # no real cook comes with its editor packages
        texture = cooked("/Game/AnimStarterPack/UE4_Mannequin/Textures/UE4Man_Logo_N")
        words[-1] = str(cook(tmp_path / "Build.bin", texture))

    code = run(words + ["--undecided"] * (words[0] == "unused"))  # the corpus has no C++

    notices = capsys.readouterr().err
    assert code == 0, notices
    assert (
        set(re.findall(r"(?:\d lacks? |[:,] (?=\S+ on \d))([\w.]*\w)", notices)) <= MAY_BE_UNKNOWN
    )


def unportable(text):
    """The commands that PowerShell 5 or cmd would read otherwise than a Unix shell does."""
    found = []
    for language, code in re.findall(r"^ *```(\w*)\n(.*?)^ *```$", text, re.MULTILINE | re.DOTALL):
        lines = [line.strip() for line in code.splitlines()]
        if language == "console":
            found += (line for line, _ in sessions(code))
        elif language in ("sh", "bat", "powershell"):
            found += lines
        elif language in ("text", ""):
            found += filter(COMMAND.match, lines)
    found += filter(COMMAND.match, re.findall(r"`([^`\n]+)`", text))
    return [line for line in found if UNIX_ONLY.search(re.sub(r'"[^"]*"', '""', line))]


def test_unportable_commands_are_found():
    bad = ["pip install . && ueindex scan", "ueindex init  # once", "ueindex find 'a b'"]
    good = ['ueindex find "a && b # c"', """ueindex sql "SELECT 'a'\""""]

    assert unportable("\n".join(["```sh", *bad, *good, "```"])) == bad


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_work_in_every_shell(page):
    assert unportable(text_of(page)) == []


def commands(group):
    for command in group.commands.values():
        yield command
        yield from commands(command) if hasattr(command, "commands") else ()


def test_the_examples_in_help_are_valid_command_lines():
    root = typer.main.get_command(build_app())
    for command in commands(root):
        for line in re.findall(r"^ +ueindex (.*)", command.help, re.MULTILINE):
            assert unportable(f"`ueindex {line}`") == []
            words = shlex.split(line.split(" > ")[0].split(" | ")[0])
            used = root.commands[words[0]]
            used = getattr(used, "commands", {}).get(words[1], used) if words[1:] else used
            known = {name for option in used.params for name in option.opts + option.secondary_opts}
            assert {word for word in words if word.startswith("--")} <= known, line


def test_every_command_is_in_the_docs():
    docs = "".join(map(text_of, PAGES))

    assert [
        n for n in typer.main.get_command(build_app()).commands if f"ueindex {n}" not in docs
    ] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text_of(PAGES[0])] == []


def test_the_page_on_queries_lists_every_table(monkeypatch):
    monkeypatch.chdir(REPOSITORY / SAMPLE_IN_A_CLONE)
    shown = ueindex.open(build="Windows").sql("SHOW TABLES")["name"].to_pylist()
    published = json.loads(text_of(REPOSITORY / "schemas/tables.json"))
    tables = {name for name in shown if name.islower()} | set(published)

    assert tables - set(re.findall(r"`(\w+)`", text_of(REPOSITORY / "docs/queries.md"))) == set()


def test_the_architecture_page_names_every_folder():
    named = set(re.findall(r"\w+", text_of(REPOSITORY / "docs/architecture.md")))
    packages = [*REPOSITORY.glob("indexer/ueindex/*/__init__.py")]
    packages += REPOSITORY.glob("ueparse/*/**/__init__.py")

    assert {file.parent.name for file in packages} - named == set()


def test_the_manual_stays_short():
    assert len(text_of(GUIDE).split()) <= 2_000
    assert sum(len(text_of(page).split()) for page in PAGES) <= 25_000


def test_every_limit_is_stated():
    page = text_of(REPOSITORY / "docs/limits.md")
    for name in filter(str.isupper, dir(limits)):
        value = getattr(limits, name)
        spellings = f"{value:,}", f"{value >> 10} KiB", f"{value >> 20:,} MiB"
        assert any(f"| {spelling} | `{name}`" in page for spelling in spellings), name
