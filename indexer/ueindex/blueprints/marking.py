"""The findings that a drawing marks."""

from ueindex.query.session import Session
from ueindex.rules.evaluation import FINDINGS, Evaluation
from ueindex.rules.findings import SEVERITIES, Finding
from ueindex.rules.loading import RuleBook
from ueindex.rules.scope import Scope
from ueindex.rules.settings import as_tuple


def findings_of(session: Session, package: str) -> list[Finding]:
    """Of the Blueprint rules that are not disabled, and of the project's own rules on graphs."""
    project = session.source.project
    assert project is not None  # the graph was read from one of its files
    book = RuleBook(project)
    disabled = {rule for name in as_tuple(book.settings.disable) for rule in book.named(name)}
    rules = [
        rule
        for rule in book.rules
        if "blueprint_" in (rule.spec.query or "").lower()
        and (rule.is_on or (rule.is_built_in and rule not in disabled))
    ]
    scope = Scope(session, book.exclude, [package])
    Evaluation(session, book, scope, []).run(rules, None)
    found = [Finding(*row) for row in session.rows(f"FROM {FINDINGS} ORDER BY rule, key")]
    return sorted(found, key=lambda each: (each.outcome, SEVERITIES.index(each.severity)))
