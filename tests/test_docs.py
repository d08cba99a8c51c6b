"""Every example in the docs runs, on the sample project under git."""

import re
import shlex
import shutil
import subprocess

import pytest
import typer.main

import ueindex
from corpus import REPOSITORY, needs
from ueindex_cli.app import build_app
from ueparse import limits

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
BLOCK = re.compile(r"^ *```(sh|sql|python|toml)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def repository(sample, monkeypatch):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=sample, check=True, capture_output=True)

    git("init", "--initial-branch=main")
    git("add", ".", ":!Content/Props/T_Unused_D.uasset")
    git("commit", "-m", "Start")
    git("add", ".")
    git("commit", "-m", "Add a texture")
    monkeypatch.chdir(sample)
    return sample


def run_command(cli, words):
    if ">" in words:
        words = words[: words.index(">")]
    done = cli(*words, stdin="")
    assert done.returncode in ((0, 1) if words[0] in ("check", "diff", "unused") else (0,)), (
        words,
        done.stderr,
    )


@needs(shutil.which("git"), "git")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name
)
def test_the_examples_run(page, repository, cli):
    for language, code in BLOCK.findall(text_of(page)):
        if language == "sh":
            for line in code.splitlines():
                if line.strip().startswith("ueindex "):
                    run_command(cli, shlex.split(line, comments=True)[1:])
        elif language == "sql":
            assert ueindex.open().sql(code).num_columns
        elif language == "python":
            exec(compile(code, str(page), "exec"), {})
        else:
            (repository / "ueindex.toml").write_text(code, encoding="utf-8")
            run_command(cli, ["check"])


def commands(group):
    for command in group.commands.values():
        yield command
        yield from commands(command) if hasattr(command, "commands") else ()


def test_the_examples_in_help_are_valid_command_lines():
    root = typer.main.get_command(build_app())
    for command in commands(root):
        for line in re.findall(r"^ +ueindex (.*)", command.help, re.MULTILINE):
            words = shlex.split(line.split(" > ")[0].split(" | ")[0], comments=True)
            used = root.commands[words[0]]
            used = getattr(used, "commands", {}).get(words[1], used) if words[1:] else used
            known = {name for option in used.params for name in option.opts + option.secondary_opts}
            assert {word for word in words if word.startswith("--")} <= known, line


def test_every_command_is_in_the_docs():
    docs = "".join(map(text_of, PAGES))

    assert [
        n for n in typer.main.get_command(build_app()).commands if f"ueindex {n}" not in docs
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text_of(page))

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text_of(PAGES[0])] == []


def test_every_limit_is_stated():
    page = text_of(REPOSITORY / "docs/limits.md")
    for name in filter(str.isupper, dir(limits)):
        value = getattr(limits, name)
        spellings = f"{value:,}", f"{value >> 10} KiB", f"{value >> 20} MiB"
        assert any(f"| {spelling} | `{name}`" in page for spelling in spellings), name
