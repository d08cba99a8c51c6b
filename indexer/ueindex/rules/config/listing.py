"""The rules of a project, as a table."""

import msgspec
import pyarrow as pa

from ueindex.project import Project
from ueindex.project.pointers import require_fetched
from ueindex.rules.config.loading import LoadedRule, RuleBook
from ueindex.rules.config.toml_text import as_toml


def describe(project: Project, name: str | None) -> pa.Table:
    require_fetched(project)
    book = RuleBook(project)
    rules = book.rules if name is None else book.named(name)
    text = pa.string()
    return pa.table(
        {
            "id": pa.array([rule.id for rule in rules], text),
            "group": pa.array([rule.group for rule in rules], text),
            "severity": pa.array([rule.severity for rule in rules], text),
            "enabled": pa.array([rule.is_on for rule in rules], pa.bool_()),
            "source": pa.array([_source(project, rule) for rule in rules], text),
            "reason": pa.array([rule.spec.reason for rule in rules], text),
            "exceptions": pa.array(list(map(_exceptions, rules)), pa.list_(text)),
            "definition": pa.array(list(map(_definition, rules)), text),
        }
    )


def _source(project: Project, rule: LoadedRule) -> str:
    if rule.is_built_in:
        return "built in"
    return f"{project.file_of(rule.config.file)}:{rule.config.line_of(('rule', rule.position))}"


def _exceptions(rule: LoadedRule) -> list[str]:
    return [f"{', '.join([*e.paths, *e.targets])}: {e.reason}" for e in rule.exemptions]


def _definition(rule: LoadedRule) -> str:
    """Write a rule so that it can be pasted into the config, in a built-in rule's place."""
    return as_toml(msgspec.structs.replace(rule.spec, enabled=None))
