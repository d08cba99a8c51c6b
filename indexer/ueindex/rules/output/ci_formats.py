"""A check's result as SARIF 2.1.0, JUnit XML and GitHub's workflow commands."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, Final, TextIO
from urllib.parse import quote
from xml.etree import ElementTree

from ueindex.formats import printable, printable_lines
from ueindex.project.config import CONFIG_NAME
from ueindex.rules.findings import (
    SEVERITIES,
    UNREADABLE,
    UNREADABLE_RULE,
    CheckResult,
    Finding,
    RuleResult,
)
from ueindex.rules.output.text import in_full
from ueindex.version import __version__

# GitHub's limits.
SARIF_RESULTS: Final = 25_000
_ANNOTATIONS_PER_LEVEL: Final = 10
_DESCRIPTION_CHARACTERS: Final = 1000
_MESSAGE_CHARACTERS: Final = 4096

_NOT_XML: Final = re.compile("[\ud800-\udfff\ufffe\uffff]")
_GITHUB_LEVELS: Final = {"error": "error", "warning": "warning", "note": "notice"}


class _Context:
    def __init__(self, result: CheckResult) -> None:
        extra = [UNREADABLE_RULE] if result.unreadable else []
        self.rules = {rule.id: rule for rule in [*result.rules, *extra]}
        root = self._root = result.root
        self.top = next((up for up in (root, *root.parents) if (up / ".git").exists()), root)
        """Code hosts want paths from the top of the repository."""

    def path(self, finding: Finding) -> str:
        """A finding with no file is put on the config, since code hosts insist on a place."""
        file = self._root / (finding.file or CONFIG_NAME)
        return Path(
            os.path.relpath(file, self.top) if file.drive == self.top.drive else file
        ).as_posix()


def _message(finding: Finding) -> str:
    """The message names the asset, since a log or a list of alerts may show nothing else."""
    place = finding.file if finding.rule == UNREADABLE else finding.package or finding.file
    place = f"{finding.file}:{finding.line}" if finding.line else place
    return printable(f"{place}: {in_full(finding)}" if place else in_full(finding))


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def write_sarif(result: CheckResult, out: TextIO, whole: bool) -> str | None:
    context, seen = _Context(result), Counter[str]()
    positions = {name: position for position, name in enumerate(context.rules)}
    findings = list(result.each())
    kept = findings if whole else _gravest(findings, SARIF_RESULTS)
    results = []
    for finding in kept:
        parts = (finding.rule, finding.package, finding.key, finding.graph, finding.node)
        seen[identity := json.dumps(parts).lower()] += 1
        digest = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:32]
        text = _cut(_message(finding), _MESSAGE_CHARACTERS)
        # SARIF takes braces for placeholders, and [text](target) for a link.
        text = re.sub(r"[{}]", r"\g<0>\g<0>", text).replace("](", "] (")
        extras = ("outcome", "package", "missing", "graph", "node", "chain", "committer")
        results.append(
            {
                "ruleId": finding.rule,
                "ruleIndex": positions[finding.rule],
                "level": finding.severity,
                "message": {"text": text or finding.rule},
                "locations": [_sarif_location(context.path(finding), finding.line or 1)],
                # GitHub reads only the first. Without it, it would hash the file's first bytes,
                # which every finding in the file shares and a save may change.
                "partialFingerprints": {"primaryLocationLineHash": digest, "ueindex/v1": digest},
                "properties": {name: v for name in extras if (v := getattr(finding, name))},
            }
        )
    invocation: dict[str, Any] = {"executionSuccessful": not result.unreadable}
    notice = None
    if len(kept) < len(findings):
        notice = (
            f"The SARIF has the {len(kept):,} gravest of {len(findings):,} findings, since GitHub "
            "rejects more. For another destination, --all writes every one."
        )
        warning = {"level": "warning", "message": {"text": notice}}
        invocation["toolExecutionNotifications"] = [warning]
    rules = list(map(_sarif_rule, context.rules.values()))
    run = {
        "tool": {"driver": {"name": "ueindex", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    out.write(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}) + "\n")
    return notice


def _gravest(findings: list[Finding], most: int) -> list[Finding]:
    """Pick the gravest. Rules of one severity take turns, so a noisy one hides no other."""
    ranks, seen = [], Counter[str]()
    for position, finding in enumerate(findings):
        seen[finding.rule] += 1
        ranks.append((SEVERITIES.index(finding.severity), seen[finding.rule], position))
    return [findings[position] for position in sorted(rank[2] for rank in sorted(ranks)[:most])]


def _sarif_rule(rule: RuleResult) -> dict[str, Any]:
    reason = printable_lines(rule.reason or rule.id)
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.id},
        "fullDescription": {"text": _cut(reason, _DESCRIPTION_CHARACTERS)},
        "help": {"text": reason},
        "defaultConfiguration": {"level": rule.severity},
    }


def _sarif_location(path: str, line: int) -> dict[str, Any]:
    uri = quote(path, errors="replace")
    artifact = {"uri": uri, "uriBaseId": "%SRCROOT%"}
    start = {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1}
    return {"physicalLocation": {"artifactLocation": artifact, "region": start}}


def write_junit(result: CheckResult, out: TextIO, whole: bool) -> None:
    """Write a suite for each rule. A finding too mild to fail the check is a skipped case."""
    context, root = _Context(result), ElementTree.Element("testsuites", name="ueindex")
    suites = {name: ElementTree.SubElement(root, "testsuite", name=name) for name in context.rules}
    seen = Counter[tuple[str, str]]()
    for finding in result.each():
        name = _xml(" ".join(filter(None, (finding.package, finding.key))) or finding.rule)
        seen[finding.rule, name] += 1
        name += f" ({count})" if (count := seen[finding.rule, name]) > 1 else ""
        attributes = {"classname": finding.rule, "name": name, "file": _xml(context.path(finding))}
        case = ElementTree.SubElement(suites[finding.rule], "testcase", attributes)
        kind = "failure" if result.fails(finding.severity) else "skipped"
        detail = ElementTree.SubElement(
            case, "error" if finding.rule == UNREADABLE else kind, message=_xml(finding.message)
        )
        detail.text = _xml(f"{finding.severity}, {finding.outcome}: {_message(finding)}")
    for name, suite in suites.items():
        if not len(suite):
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=name)
            if reason := context.rules[name].not_run:
                ElementTree.SubElement(case, "skipped", message=_xml(reason))
    tallies = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for element in (root, *suites.values()):
        element.attrib |= {key: str(len(list(element.iter(tag)))) for key, tag in tallies.items()}
    ElementTree.indent(root)
    out.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write(ElementTree.tostring(root, encoding="unicode") + "\n")


def _xml(text: str) -> str:
    return _NOT_XML.sub("?", printable(text))


def write_github(result: CheckResult, out: TextIO, whole: bool) -> str | None:
    """Write every finding, since the log shows those that get no annotation."""
    context, levels = _Context(result), Counter[str]()
    for finding in result.each():
        levels[level := _GITHUB_LEVELS[finding.severity]] += 1
        path = printable(context.path(finding))
        file, title = (_escaped(text, "%:,") for text in (path, printable(finding.rule)))
        message = _escaped(f"{_message(finding)} [{printable(finding.rule)}]", "%")
        line = f",line={finding.line}" if finding.line else ""
        out.write(f"::{level} file={file}{line},title={title}::{message}\n")
    if max(levels.values(), default=0) <= _ANNOTATIONS_PER_LEVEL:
        return None
    return (
        f"GitHub annotates only {_ANNOTATIONS_PER_LEVEL} findings of each level. "
        f"This log has all {levels.total():,}."
    )


def _escaped(text: str, special: str) -> str:
    return text.translate({ord(letter): f"%{ord(letter):02X}" for letter in special})


WRITERS: Final[dict[str, Callable[[CheckResult, TextIO, bool], str | None]]] = {
    "sarif": write_sarif,
    "junit": write_junit,
    "github": write_github,
}
