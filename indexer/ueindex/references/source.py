"""The asset paths in C++, C# and scripts, however the code spells them."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Final

from ueindex.project import Project
from ueindex.project.files import SOURCE_SUFFIXES
from ueindex.references.mentions import Catalogue

CODE_SUFFIXES: Final = (*SOURCE_SUFFIXES, ".cs", ".c", ".mm")
_SCRIPT_SUFFIXES: Final = (".py", ".as", ".lua", ".js", ".mjs", ".ts", ".cs")
_SCRIPT_FOLDERS: Final = (
    *("Script", "Scripts", "TypeScript"),
    *("Content/Python", "Content/Script", "Content/Scripts", "Content/Lua", "Content/JavaScript"),
)
"""Where the editor's Python and the scripting plugins keep their code."""
_LIBRARIES: Final = frozenset(("site-packages", "node_modules"))
_TOKEN: Final = re.compile(
    r"""(?=[R"'/\#PGC])(?:
          R"(?P<mark>\w{0,16})\((?P<raw>.*?)(?:\)(?P=mark)"|\Z)
        | "(?P<plain>(?:[^"\\\n]|\\.)*+)"?
        | '(?:[^'\\\n]|\\.)'
        | (?P<content>(?:Project|Game|Get)ContentDir\(\))
        | (?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) | \#[ \t]*include[^\n]*)
        | Combine\( )""",
    re.DOTALL | re.VERBOSE,
)
_WRAPPER: Final = re.compile(r"\b(?:TEXT|FString|FName|L)\b|[\s()*]")
_OPERAND: Final = re.compile(r"([+/,]|\.Append)(?:([^;={}]*)([+/,]))?")
_LONGEST_GAP: Final = 200


def source_code(
    project: Project, words: tuple[str, ...] = ("",), suffixes: tuple[str, ...] = CODE_SUFFIXES
) -> Iterator[tuple[str, str]]:
    """Yield the name of each file that has one of `words`, and its lines without their comments."""
    for file in project.files_under("Source", suffixes):
        text = project.files.read_text(file, errors="replace")
        if any(word in text for word in words):
            yield project.file_of(file), without_comments(text)


def without_comments(code: str) -> str:
    return _TOKEN.sub(_without_comment, code)


def script_files(project: Project) -> Iterator[Path]:
    for folder in _SCRIPT_FOLDERS:
        for file in project.files_under(folder, _SCRIPT_SUFFIXES):
            if _LIBRARIES.isdisjoint(project.file_of(file).split("/")):
                yield file


def _script_code(project: Project) -> Iterator[tuple[str, str]]:
    """With C++'s quotes. Comments stay, since each language marks them in its own way."""
    for file in script_files(project):
        code = project.files.read_text(file, errors="replace")
        yield project.file_of(file), re.sub("['`]", '"', code.replace("${", "{"))


def mentions_in_source(catalogue: Catalogue, project: Project) -> Iterator[tuple[str, list[int]]]:
    """Yield each place, such as `Source/Game/Hero.cpp:12`, and its nodes."""
    for file, code in chain(source_code(project), _script_code(project)):
        found = [*catalogue.mentioned(code, may_go_on=True)]
        found += ((position, catalogue.implied(text)) for position, text in _strings(code))
        line, counted = 1, 0
        for position, nodes in sorted(mention for mention in found if mention[1]):
            line, counted = line + code.count("\n", counted, position), position
            yield f"{file}:{line}", nodes


def _without_comment(token: re.Match[str]) -> str:
    return "\n" * token[0].count("\n") if token["comment"] else token[0]


def _strings(code: str) -> Iterator[tuple[int, str]]:
    """Yield each literal, and each string that is joined from some, with `*` for a variable."""
    parts: list[str] = []
    start = end = 0
    combining = -1  # where a call of FPaths::Combine starts in this statement
    for token in _TOKEN.finditer(code):
        if token[0] == "Combine(":
            combining = token.start()
        text = "Content/" if token["content"] else token["raw"] or token["plain"]
        if text is None:
            continue
        if ";" in code[max(end, combining) : token.start()]:
            combining = -1
        commas_join = 0 <= combining < end
        gap = code[end : min(token.start(), end + _LONGEST_GAP)]
        joint = _joint(gap, commas_join) if parts and len(gap) < _LONGEST_GAP else None
        if joint is None:
            yield from _joined(start, parts, gap)
            start, parts = token.start(), []
        yield token.start(), text
        parts.append((joint or "") + text)
        end = token.end()
    yield from _joined(start, parts, code[end : end + _LONGEST_GAP])


def _joint(gap: str, commas_join: bool) -> str | None:
    """Return what the code between two literals puts between them, or None if it parts them."""
    if not (gap := _WRAPPER.sub("", gap)):
        return ""
    if not (found := _OPERAND.fullmatch(gap)) or ("," in gap and not commas_join):
        return None
    before, variable, after = ("/" if part == "," else part for part in found.groups(""))
    return "/" * (before == "/") + "*" * bool(variable) + "/" * (after == "/")


def _joined(start: int, parts: list[str], following: str) -> Iterator[tuple[int, str]]:
    goes_on = _WRAPPER.sub("", following).startswith(("+", ".Append"))
    if len(parts) > 1 or (parts and goes_on):
        yield start, "".join(parts) + "*" * goes_on
