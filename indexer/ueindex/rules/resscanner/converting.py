"""A ResScanner rule describes the fault, and ours what is right, so each condition is negated."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Final
from unicodedata import normalize

from ueindex.classes.names import short_name
from ueindex.errors import ConfigError
from ueindex.rules.config.settings import Rule
from ueindex.rules.config.toml_text import as_toml, comment
from ueindex.rules.resscanner import matching
from ueindex.rules.resscanner.matching import all_of, any_of, negated
from ueindex.rules.resscanner.reading import Fields

_PRIORITIES: Final = ("GENERAL", "IMPORTENT", "LOW")
_WITHOUT_EFFECT: Final = (
    *("configName", "bSaveConfig", "bSaveResult", "bSavaeLiteResult", "savePath"),
    *("bStandaloneMode", "bNoShaderCompile", "bVerboseLog", "additionalExecCommand"),
)


def convert(file: Path) -> tuple[str, list[str]]:
    """Returns TOML, and what could not be converted. The TOML names that too, in comments."""
    top = Fields.load(file)
    if not top.has("scannerRules") and not top.has("bUseRulesTable"):
        raise ConfigError(f"{file}: It has no scannerRules, so it is no ResScanner config.")
    converter = _Converter(top)
    rules = [converter.rule(n, each) for n, each in enumerate(top.children("scannerRules"))]
    unknown = [place.removeprefix(f"{file}: ") for place in top.unread()]
    problems = [*converter.problems, *(f"The unknown key {place}." for place in unknown)]
    header = comment(f"Converted from the ResScannerUE config {file.name}.")
    header += "".join(comment(f"Not converted: {problem}") for problem in problems)
    return "\n".join([header, *rules]), problems


class _Converter:
    def __init__(self, top: Fields) -> None:
        self.problems: list[str] = []
        self._ids: set[str] = set()
        top.ignore(*_WITHOUT_EFFECT)
        table = top.raw("importRulesTable")
        if top.get("bUseRulesTable", False):
            self.problems.append(
                f"The rules of the DataTable {table}. Copy them into scannerRules."
            )
        self._is_selected = _selection(top)
        self._has_own_sets = not top.get("bBlockRuleFilter", False)
        self._has_global_filter = top.get("bByGlobalScanFilters", False)
        named = matching.filtered(top.children("globalScanFilters"), matching.inside)
        self._global = named if self._has_global_filter else "false"
        self._ignored = matching.filtered(top.children("globalIgnoreFilters"), matching.has_prefix)
        self._git(top.child("gitChecker"))
        if self._has_global_filter and self._global == "false" and not self._has_own_sets:
            self._global = "true"
            self.problems.append(
                "The global set, which is empty without -filelist. It now holds every asset: "
                "give the files to `ueindex check`."
            )

    def _git(self, git: Fields) -> None:
        options = []
        start = git.get("beginCommitHash", "HEAD~")
        options += [f"--since {start}"] if git.get("bDiffCommit", True) else []
        if git.get("bUncommitFiles", False) and not options:
            options.append("--since HEAD")
        options += ["--committers"] if git.get("bRecordCommiter", False) else []
        git.ignore("repoDir", "endCommitHash")
        if git.get("bGitCheck", False):
            self._global = "true"
            self.problems.append(
                "gitChecker. The rules now cover every asset that a change could bring to them. "
                f"For changed files only, run: ueindex check {' '.join(options)}"
            )

    def rule(self, position: int, fields: Fields) -> str:
        name, reason = fields.text("ruleName"), fields.text("ruleDescribe")
        label = f"Rule {position}" + (f" ({name})" if name else "")
        class_name = short_name(fields.text("scanAssetType"))
        class_name = "" if class_name == "None" else class_name
        properties = fields.child("propertyMatchRules")
        sections = [
            matching.name_section(fields.child("nameMatchRules")),
            matching.path_section(fields.child("pathMatchRules")),
            matching.property_section(properties, class_name, lambda why: self._lose(label, why)),
        ]
        hit = all_of(section for section in sections if section is not None)
        lost = self._lost_parts(fields, label)
        allowed = self._committers(fields.child("commiterMatchRules"), label)
        folders = matching.folders(fields, "scanFilters")
        is_recursive = fields.get("recursiveClasses", True)
        scope, is_any_class = self._candidates(fields, folders, class_name, is_recursive)
        ignored = matching.filtered(fields.children("ignoreFilters"), matching.has_prefix)
        when = all_of([scope, negated(self._ignored), negated(ignored)])

        priority = fields.choice("priority", *_PRIORITIES)
        has_condition = any(sections) or allowed is not None or lost
        reasons_off = {
            "it is disabled in ResScanner": not fields.get("bEnableRule", True),
            "scanRulesType leaves it out": not self._is_selected(position, priority),
            "it has no condition, so ResScanner skips it": not has_condition,
            "ResScanner skips it for lack of scanFilters": not (folders or self._has_global_filter),
            "ResScanner gives it no assets": when == "false",
            "a part of it could not be converted": lost,
        }
        off = next((why for why, applies in reasons_off.items() if applies), None)
        by_paths = bool(folders) and scope == self._own(folders)
        if by_paths:
            when = all_of([negated(self._ignored), negated(ignored)])
        # With a condition, a rule cannot see deletions. Nor can the plugin.
        is_of_committers = allowed is not None and (hit, when, class_name) == ("true", "true", "")
        rule = Rule(
            id=self._id(name, position),
            group=f"resscanner-{priority.lower()}",
            reason=reason or None,
            enabled=False if off else None,
            class_name=None if is_any_class else class_name or None,
            subclasses=is_recursive or is_any_class or not class_name,
            paths=tuple(f"{folder.rstrip('/')}/**" for folder in folders) if by_paths else None,
            when=None if when == "true" else when,
            require=None if is_of_committers else negated(hit),
            committers=None if allowed is None else tuple(allowed),
            message=name.replace("{", "{{").replace("}", "}}") or None,
        )
        return comment(label + (f" is off: {off}." if off else "")) + as_toml(rule)

    def _lose(self, label: str, what: str) -> None:
        self.problems.append(f"{label}: {what}")

    def _own(self, folders: list[str]) -> str:
        return any_of(map(matching.inside, folders))

    def _candidates(
        self, fields: Fields, folders: list[str], class_name: str, is_recursive: bool
    ) -> tuple[str, bool]:
        """Join the rule's own set with the global one, and tell whether it has any class."""
        own = self._own(folders) if self._has_own_sets else "false"
        is_limited = fields.get("bGlobalAssetMustMatchFilter", True)
        limit = any_of(map(matching.has_prefix, folders)) if is_limited else "true"
        shared = all_of([self._global, limit]) if class_name else "false"
        if is_recursive or shared == "false":
            return any_of([own, shared]), False
        # With recursion off, the plugin lets every class of the global set through.
        return any_of([all_of([own, matching.is_of_class(class_name)]), shared]), True

    def _lost_parts(self, fields: Fields, label: str) -> bool:
        """Tell whether the rule's hits depend on something that only the engine can run."""
        operators = [name for name in fields.items("customRules", str) if name not in ("", "None")]
        self.problems += (
            f"{label}: the operator {name}, which only the engine can run. The rule is off until "
            "you add its condition."
            for name in operators
        )
        processors = fields.items("postProcessors", str)
        if fields.get("bEnablePostProcessor", False):
            self.problems += (f"{label}: the post-processor {name}." for name in processors)
        return bool(operators)

    def _committers(self, section: Fields, label: str) -> list[str] | None:
        allowed = section.items("allowCommiters", str)
        by_name, by_host = section.get("bUseGitUserName", True), section.get("bUseHostName", False)
        section.ignore("repoDir")
        if not section.get("bCheckCommiter", False):
            return None
        if by_host:
            self.problems.append(f"{label}: bUseHostName. Only git's author names count.")
        return allowed if by_name else []

    def _id(self, name: str, position: int) -> str:
        """The id gets a prefix, so that it replaces no built-in rule."""
        stem = "-".join(["rs", *re.findall(r"[^\W_]+", normalize("NFC", name).lower())])
        while stem == "rs" or stem in self._ids:
            stem += f"-{position}"
        self._ids.add(stem)
        return stem


def _selection(top: Fields) -> Callable[[int, str], bool]:
    kind = top.choice("scanRulesType", "All", "Prioritys", "WhiteList", "BlockList")
    priorities = top.choices("prioritys", *_PRIORITIES)
    white, black = top.items("ruleWhileListIds", int), top.items("ruleBlockListIds", int)
    uses_white, uses_black = kind == "WhiteList", kind == "BlockList"
    was_white = top.get("bRuleWhiteList", False)
    if not top.has("scanRulesType"):  # an older file
        uses_white, uses_black = was_white, True

    def is_selected(position: int, priority: str) -> bool:
        return (
            (kind != "Prioritys" or priority in priorities)
            and not (uses_white and white and position not in white)
            and not (uses_black and position in black)
        )

    return is_selected
