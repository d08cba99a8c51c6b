"""Who changed what, for the rules that restrict who may change a folder."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Final

from ueindex.git import STAGED, WORKING, GitError, Repository, last_committers
from ueindex.project import Project
from ueindex.rules.advice import AUTHOR
from ueindex.rules.changes import Changes
from ueindex.rules.settings import Rule, as_tuple
from ueindex.store.database import literal

COLUMNS: Final = {"package": "VARCHAR", "file": "VARCHAR", "author": "VARCHAR"}


def as_query(rule: Rule, table: str | None) -> str:
    """The rule as a whole-query rule over a table of `COLUMNS`."""
    names = as_tuple(rule.committers)
    only = literal(f"only {', '.join(names)} may" if names else "nobody may")
    return f"""
        SELECT package, file, author, author AS key, parse_filename(package) AS name,
               if(author IS NULL, 'unknown', 'failed') AS outcome,
               if(author IS NULL, '{AUTHOR}', NULL) AS missing,
               if(author IS NULL, name || ' cannot be judged without {AUTHOR}',
                  concat(author, ' changed ', name, ', and ', {only})) AS message
        FROM {table} WHERE author IS NULL OR NOT {_is_allowed(rule)}"""


def all_allowed(rule: Rule, table: str | None, path: str) -> str:
    """SQL: whether only those allowed changed the package whose lower-case name is `path`."""
    others = f"FROM {table} t WHERE lower(t.package) = {path} AND"
    return f"""CASE WHEN EXISTS ({others} NOT {_is_allowed(rule)}) THEN false
                    WHEN NOT EXISTS ({others} author IS NULL) THEN true END"""


def _is_allowed(rule: Rule) -> str:
    names = (f"lower({literal(name.strip())})" for name in ["", *as_tuple(rule.committers)])
    return f"lower(author) IN ({', '.join(names)})"


def authorship(
    project: Project, packages: Mapping[str, str], changes: Changes | None, author: str | None
) -> list[tuple[str, str, str | None]]:
    """Rows of `COLUMNS` for these packages, which are given by file."""
    if author and author.strip():
        return [(package, file, author.strip()) for file, package in packages.items()]
    try:
        repository = (changes and changes.repository) or Repository.of(project)
    except GitError:
        return [(package, file, None) for file, package in packages.items()]
    found = dict.fromkeys(_authors(repository, packages, changes))
    return [(packages[file], file, name) for file, name in found]


def _authors(
    repository: Repository, files: Collection[str], changes: Changes | None
) -> Iterator[tuple[str, str | None]]:
    identity = repository.git.answer("var", "GIT_AUTHOR_IDENT")
    user = identity and re.sub(r"\s*<.*", "", identity)
    if changes and changes.is_staged:
        # What a merge takes over as it is was not changed by whoever merges.
        own = set(files).intersection(*(repository.changes(h, STAGED) for h in _merged(repository)))
        yield from ((file, user or None) for file in files if file in own)
        return
    edited = repository.changes("HEAD", WORKING, ignored=False)
    found = [(file, user or None) for file in files if file in edited]
    if changes and changes.base:
        found += (pair for pair in _since(repository, changes.base) if pair[0] in files)
    named = {file for file, _ in found}
    last = last_committers(repository, rest := [file for file in files if file not in named])
    yield from [*found, *((file, last.get(file)) for file in rest)]


def _merged(repository: Repository) -> list[str]:
    """The commits being merged. Until a merge stops, git names them only in the environment."""
    if head := repository.git.answer("rev-parse", "--verify", "--quiet", "MERGE_HEAD"):
        return [head]
    return [found[1] for name in os.environ if (found := re.fullmatch(r"GITHEAD_(\w{40,})", name))]


def _since(repository: Repository, base: str) -> Iterator[tuple[str, str]]:
    """Every author counts, or a later commit by an owner would hide an earlier one."""
    head = repository.resolve("HEAD")
    options = ["-z", "--name-only", "--no-renames", "--no-show-signature", "-c", "--format=/%aN"]
    author = ""
    for field in repository.git.fields("log", *options, f"{base}..{head}") if base != head else ():
        if (text := field.lstrip("\n")).startswith("/"):
            author = text[1:]
        elif text:
            yield repository.file_of(text), author
