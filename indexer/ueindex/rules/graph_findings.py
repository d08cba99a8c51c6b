"""The findings that a drawing marks."""

from ueindex.query.session import Session
from ueindex.rules.config.loading import RuleBook
from ueindex.rules.config.settings import as_tuple
from ueindex.rules.engine.evaluation import FINDINGS, Evaluation
from ueindex.rules.engine.scope import Scope
from ueindex.rules.findings import COLUMNS, SEVERITIES, Finding


def findings_of(session: Session, package: str) -> list[Finding]:
    """Run the Blueprint rules that are not disabled, and the project's own rules on graphs."""
    project = session.project
    assert project is not None  # the graph was read from one of its files
    book = RuleBook(project)
    disabled = {rule for name in as_tuple(book.settings.disable) for rule in book.named(name)}
    rules = [
        rule
        for rule in book.rules
        if "blueprint_" in (rule.spec.query or "").lower()
        and (rule.is_on or (rule.is_built_in and rule not in disabled))
    ]
    Evaluation(session, book, Scope(session, book.exclude), is_quiet=True).run(rules, None)
    query = f"""SELECT {", ".join(COLUMNS)} FROM {FINDINGS}
                WHERE lower(package) = lower(?) ORDER BY rule, key"""
    found = [Finding(*row) for row in session.rows(query, [package])]
    return sorted(found, key=lambda each: (each.outcome, SEVERITIES.index(each.severity)))
