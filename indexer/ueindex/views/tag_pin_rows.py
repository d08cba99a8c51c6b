"""The gameplay tags on one package's pins, which its header may not list. Runs in the workers."""

from collections.abc import Mapping, Sequence
from typing import Final

from ueindex.views.tag_declarations import TAG_LITERAL
from ueparse.graphs.chosen import Nodes
from ueparse.graphs.definitions import variables_of
from ueparse.properties.byte_search import exports_holding
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT, reason

COLUMNS: Final = {"tag_pin_rows": ("tag", "problem")}
_SIGNS: Final = ["TagName=".encode(encoding) for encoding in ("ascii", "utf-16-le")]


def read_open(reader: Reader) -> Mapping[str, Sequence[Sequence[object]]]:
    values, problems = list[str](), list[str | None]()
    if not (holders := exports_holding(reader, _SIGNS)):
        return {}
    nodes = Nodes(reader)
    for index, _, _, unlinked, problem in nodes.read(holders):
        pins = (pin for pin in unlinked if not (pin.is_output or pin.orphaned))
        values += (pin.default_value for pin in pins if pin.type.category == "struct")
        try:
            if nodes.classes[index] == "k2node_functionentry":
                values += (each.default for each in variables_of(nodes.context, index))
        except BAD_OBJECT as error:
            problem = reason(error)
        problems.append(problem)
    tags = sorted({tag for value in values for tag in TAG_LITERAL.findall(value)})
    unreadable = [(None, problem) for problem in problems if problem]
    return {"tag_pin_rows": [*((tag, None) for tag in tags), *unreadable[:1]]}


def unread(problem: str) -> Mapping[str, Sequence[Sequence[object]]]:
    return {"tag_pin_rows": [(None, problem)]}
