"""The files in what `p4` prints, each with what is being done to it.

A line counts only if all of it has a known form. `p4` reports much that went wrong as plain
information, so any other line about a depot's file is a failure.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from ueindex.project.state import Action

_ACTIONS: Final[dict[str, Action]] = {
    **dict.fromkeys(("add", "added", "branch", "import", "move/add", "moved from"), "added"),
    **dict.fromkeys(("edit", "integrate", "updating", "refreshing", "replacing"), "modified"),
    **dict.fromkeys(("updated", "refreshed", "replaced"), "modified"),
    **dict.fromkeys(("delete", "deleted", "move/delete", "moved into"), "deleted"),
    **dict.fromkeys(("purge", "archive"), "deleted"),
}
_ACTION: Final = "|".join(_ACTIONS)
_REVISION: Final = r"(?:[#@]\S+)?"
# A name holds no # or @, and may hold anything else.
_DEPOT_FILE: Final = re.compile(
    rf"""(?:\.\.\.\ |====\ )* (?P<path>//[^#@]*?) (?P<revision>[#@]\S+)?
    (?: (?(revision) (?:\s+[-#])? | \s+[-#] ) \s+
        (?: (?: (?:unshelved,\ |currently\ |re)? opened\ for\ )? ({_ACTION})
            (?: \ default\ change | \ change\ \w+ )? (?: \ \([\w+/-]+\) )?
            (?: \ by\ \S+ )? (?: \ \*(?:locked|exclusive)\* )*
          | (?P<move>moved\ from|moved\ into) \ (?P<other>//[^#@]+) {_REVISION}
          | (?:sync/)? ({_ACTION}) (?:/sync)? \ from\ //.*
          | (added|deleted|updating|refreshing|replacing) (?:\ as)? \ (?:\w:|[\\/]).*
          | \([\w+/-]+\)\ ====
    ) )?""",
    re.VERBOSE,
)
_REMARK: Final = re.compile(r"(?:\.\.\. )*//.* - (?:.*//|(?!.*\.\w+$)[^/]*$|can't )")
"""Tells what `p4` says of a file from a name with a dash in it."""
_ASIDE: Final = re.compile(
    r"(?:\.\.\. )*//.* - also opened by \S+"
    r"|.* - (?:file\(s\) (?:not opened on this client|up-to-date)|no file\(s\) to reconcile)\.",
)
_RECONCILE: Final = re.compile(
    rf".*? - (?:reconcile|submit(?: \w+){{2}}) to ({_ACTION}) (//[^#@]+){_REVISION}"
)
_SCRIPTED: Final = re.compile(r"(info\d?|text|error|warning|exit): ?(.*)")
_TAGGED: Final = re.compile(r"((?:\.\.\. )+)([A-Za-z][A-Za-z-]*)([\d,]*)(?: (.*))?")
_MOVE: Final = re.compile(rf"(?:\.\.\. )*(moved (?:from|into)) (//[^#@]+){_REVISION}")
_ESCAPE: Final = re.compile(r"%(23|25|2A|40)", re.IGNORECASE)
_HEADING: Final = re.compile(
    r"(?P<text>Change \d+ (?:by|on) .*|(?:Description|Jobs):)"
    r"|(?P<other>(?:Differences|Jobs fixed) \.\.\.)"
    r"|(?:Affected|Shelved|Moved) files \.\.\.|Files:"
    r"|(?:Change|Date|Client|User|Status|Type|Stream|ImportedBy|Identity):(?:\s[^/]*|\s//.*)?"
)
"""Below `text`, what is indented is the author's. Below `other`, no line names a changed file."""
_END_OF_DESCRIPTION: Final = re.compile(
    r"(?:\.\.\.|info1:) status (?:pending|submitted|shelved)\s*"
)
_FAILURE: Final = re.compile(
    r"Perforce (?:client error|password).*|Your session .*|Change \d+ unknown\."
    r"|.*see 'p4 help max\w+'.*|Partner exited unexpectedly\.|(?:TCP|SSL) \w+ failed\..*"
)
"""What may break off a section whose lines are otherwise passed over."""
_NAMES: Final = ("depotFile", "clientFile", "Files", "dir")


class Line(NamedTuple):
    text: str
    """A path, or whatever else the line holds."""
    action: Action | None = None
    is_failure: bool = False
    is_in_workspace: bool = False
    """Whether the path is the workspace's own. A depot's folders may be mapped anywhere."""


def entries(lines: Iterable[str]) -> Iterator[Line]:
    """Lines that are not Perforce's come through as they are."""
    section, records = None, _Records()
    for line in _without_tagged_descriptions([line.strip("\ufeff\x1a") for line in lines]):
        if scripted := _SCRIPTED.fullmatch(line.rstrip()):
            level, line = scripted.groups()
            if level in ("error", "warning", "exit"):
                if line != "0" and not _ASIDE.fullmatch(line):
                    yield Line(scripted[0], is_failure=True)
                continue
            if level[4:] and not line.startswith(("//", "...")) and not line[:1].isspace():
                line = "... " * int(level[4:]) + line
        text, is_indented = line.strip(), line[:1].isspace()
        if not text or (section and is_indented):
            continue
        if not is_indented and (heading := _HEADING.fullmatch(text)):
            section = heading.lastgroup
        elif section == "other" and not _FAILURE.fullmatch(text):
            continue
        elif not _MOVE.fullmatch(text) and (tag := _TAGGED.fullmatch(text)):
            records.add(*tag.groups(""))
        elif not _ASIDE.fullmatch(text):
            yield from _files(text)
    yield from records.lines()


def _without_tagged_descriptions(lines: list[str]) -> Iterator[str]:
    """With `-ztag`, one is not indented and may look like a field. A status ends `describe`'s."""
    at = 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if not re.match(r"(?:\.\.\.|info1:) (?:desc|Description)\b", line):
            yield line
            continue
        tags = (
            n for n in range(at, len(lines)) if lines[n].startswith(("... ", "info1: ", "exit: "))
        )
        ends = (n for n in range(at, len(lines)) if _END_OF_DESCRIPTION.fullmatch(lines[n]))
        is_described = at > 1 and re.match(r"\S+ time \d", lines[at - 2])
        at = (next(ends, 0) if is_described else 0) or next(tags, len(lines))


class _Records:
    """`p4 -ztag` and `p4 fstat` give each field of a file a line of its own."""

    def __init__(self) -> None:
        self._records: list[dict[str, dict[str, str]]] = [defaultdict(dict)]

    def add(self, depth: str, name: str, number: str, value: str) -> None:
        if depth != "... ":  # what other people do to the file
            return
        if name in self._records[-1][number]:
            self._records.append(defaultdict(dict))
        self._records[-1][number][name] = value

    def lines(self) -> Iterator[Line]:
        files = [fields for record in self._records for fields in record.values()]
        named = {fields.get("depotFile") for fields in files}
        for fields in files:
            yield from _of_record(fields)
            other, action = fields.get("movedFile") or fields.get("fromFile"), fields.get("action")
            if other and other not in named and action in ("move/add", "move/delete"):
                yield Line(_unescaped(other), "deleted" if action == "move/add" else "added")


def _of_record(fields: dict[str, str]) -> Iterator[Line]:
    """`action` is what the workspace does to the file, and `headAction` what was done last."""
    path = next((fields[name] for name in _NAMES if name in fields), "")
    word = fields.get("action") or fields.get("headAction")
    action = _ACTIONS.get(word or "")
    have, head = fields.get("haveRev"), fields.get("headRev")
    is_behind = "action" not in fields and action != "deleted" and have and head and have != head
    if word and not (action and path):
        yield Line(f"{path or 'A record with no file'} has the action {word}", is_failure=True)
    elif "unresolved" in fields:
        yield Line(f"{path} must be resolved", is_failure=True)
    elif is_behind:
        yield Line(f"{path} is at #{have} in this workspace, and not at #{head}", is_failure=True)
    elif local := fields.get("clientFile"):
        yield Line(_unescaped(local) if local[:2] == "//" else local, action, is_in_workspace=True)
    elif path:
        yield Line(_unescaped(path), action)


def _files(text: str) -> Iterator[Line]:
    if move := _MOVE.fullmatch(text):
        yield _other_end(move[1], move[2])
    elif status := _RECONCILE.fullmatch(text):  # `p4 status` starts with the local name
        yield Line(_unescaped(status[2]), _ACTIONS[status[1]])
    elif not (depot := _DEPOT_FILE.fullmatch(text)):
        is_of_p4 = text.removeprefix("... ").startswith("//") or _FAILURE.fullmatch(text)
        yield Line(text, is_failure=bool(is_of_p4))
    elif _REMARK.match(depot["path"]):
        yield Line(text, is_failure=True)
    else:
        gone = "delete" if depot["revision"] in ("#none", "#0") else ""
        word = next(filter(None, depot.groups()[2:]), gone)
        yield Line(_unescaped(depot["path"]), _ACTIONS.get(word))
        if depot["move"]:
            yield _other_end(depot["move"], depot["other"])


def _other_end(move: str, path: str) -> Line:
    return Line(_unescaped(path), "deleted" if move == "moved from" else "added")


def _unescaped(path: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), path.rstrip())
