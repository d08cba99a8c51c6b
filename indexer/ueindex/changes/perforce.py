"""The files in what `p4` prints, each with what is being done to it."""

import re
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from ueindex.project.state import Action

_ACTIONS: Final[dict[str, Action]] = {
    **dict.fromkeys(("add", "added", "branch", "import", "move/add", "moved from"), "added"),
    **dict.fromkeys(("edit", "integrate", "updating", "refreshing"), "modified"),
    **dict.fromkeys(("delete", "deleted", "move/delete", "moved into"), "deleted"),
    **dict.fromkeys(("purge", "archive"), "deleted"),
}
_ACTION: Final = re.compile(
    rf"\s*[-#]?\s*(?:(?:\w+,? )?opened for |sync/)?({'|'.join(_ACTIONS)})\b(.*)"
)
_RECONCILE: Final = re.compile(r".*? - (?:reconcile|submit change \w+) to (\S+) (//.*?)(?:#\w+)?")
_SCRIPTED: Final = re.compile(r"(info\d?|text|error|warning|exit): ?(.*)")
_TAGGED: Final = re.compile(r"(?:\.\.\. )+([a-z][A-Za-z]*)(\d*)(?: (.*))?")
_MOVE: Final = re.compile(r"(?:\.\.\. )*(moved (?:from|into)) (//.*)")
# A name holds no # or @. With no revision, as from `p4 opened -s`, it ends after its suffix.
_DEPOT_FILE: Final = re.compile(
    r"(?:\.\.\. |==== )*(//[^#@]*?(?:(?=[#@]\S)|\.\w+(?=\s+[-#] [a-z][^/]*(?:/[^/]*)?$)|$))"
    r"(?:[#@]\S+)?(.*)"
)
_ESCAPE: Final = re.compile(r"%(23|25|2A|40)", re.IGNORECASE)
_PROSE: Final = re.compile(
    r"Change \d+ (?:by|on) .*|Description:|(?:Differences|Jobs fixed) \.\.\."
)
_FILES: Final = re.compile(r"(?:Affected|Shelved|Moved) files \.\.\.|Files:")
_NOTHING: Final = re.compile(r".* - (?:no such file|file\(s\) |no file\(s\) ).*")
_FAILURE: Final = re.compile(
    r"Perforce (?:client error|password).*|Your session .*|Change \d+ unknown\."
    r"|File\(s\) not opened.*|Client '.*' unknown.*"
    r"|.*see 'p4 help max\w+'.*|You don't have permission .*"
    r"|.* - (?:must refer to client|no permission for|protected namespace) .*"
)


class Line(NamedTuple):
    text: str
    """A depot path, or whatever else the line holds."""
    action: Action | None = None
    is_failure: bool = False


def entries(lines: Iterable[str]) -> Iterator[Line]:
    """Lines that are not Perforce's come through as they are."""
    is_prose, tagged = False, dict[str, str]()
    for line in lines:
        if scripted := _SCRIPTED.fullmatch(line.strip()):
            level, line = scripted.groups()
            if level == "error" or (level == "exit" and line != "0"):
                yield Line(scripted[0], is_failure=True)
            if level in ("error", "exit", "warning"):
                continue
            if level == "info1" and not line.startswith(("//", "...")):
                line = f"... {line}"
        text, is_indented = line.strip().strip("\ufeff\x1a").strip(), line[:1].isspace()
        if not is_indented and _FILES.fullmatch(text):
            is_prose = False
        elif not is_indented and _PROSE.fullmatch(text):
            is_prose = True
        elif not is_indented and not _MOVE.fullmatch(text) and (tag := _TAGGED.fullmatch(text)):
            is_prose = tag[1] == "desc"
            yield from _tagged(tagged, *tag.groups(""))
        elif is_prose or not text:
            continue
        elif _FAILURE.fullmatch(text):
            yield Line(text, is_failure=True)
        elif not _NOTHING.fullmatch(text):
            yield from _files(text)
    yield from (Line(_unescaped(path)) for path in tagged.values())


def _tagged(waiting: dict[str, str], name: str, number: str, value: str) -> Iterator[Line]:
    """Of `p4 -ztag`, which gives a file's action on a later line than its name."""
    if name == "depotFile":
        if number in waiting:
            yield Line(_unescaped(waiting[number]))
        waiting[number] = value
    elif name == "action" and number in waiting:
        yield Line(_unescaped(waiting.pop(number)), _ACTIONS.get(value))


def _files(text: str) -> Iterator[Line]:
    if move := _MOVE.fullmatch(text):
        yield from _other_end(move[1], move[2])
    elif status := _RECONCILE.fullmatch(text):  # `p4 status` starts with the local name
        yield Line(_unescaped(status[2]), _ACTIONS.get(status[1]))
    elif not (depot := _DEPOT_FILE.fullmatch(text)):
        yield Line(text)
    elif action := _ACTION.fullmatch(depot[2]):
        yield Line(_unescaped(depot[1]), _ACTIONS[action[1]])
        if action[1].startswith("moved"):
            yield from _other_end(action[1], action[2].strip())
    else:
        yield Line(_unescaped(depot[1]))


def _other_end(move: str, text: str) -> Iterator[Line]:
    if depot := _DEPOT_FILE.fullmatch(text):
        yield Line(_unescaped(depot[1]), "deleted" if move == "moved from" else "added")


def _unescaped(path: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), path.rstrip())
