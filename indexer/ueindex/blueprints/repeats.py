"""The pure calls that a project's own macro has evaluated on every pass of a loop."""

from collections.abc import Iterator
from functools import cache

from ueindex.blueprints.algorithms import reached
from ueindex.blueprints.classes import Block, block_sql
from ueindex.blueprints.program import Program
from ueindex.query.session import Session


def repeated_by_macros(session: Session, program: Program) -> set[tuple[int, int]]:
    return {*_in_bodies(session, program), *_at_inputs(session, program)}


def _in_bodies(session: Session, program: Program) -> Iterator[tuple[int, int]]:
    following = program.following

    @cache
    def within(body: Block) -> set[Block]:
        return reached([body], lambda block: (edge.to for edge in following.get(block, ())))

    starts = {(edge.to,) for edges in following.values() for edge in edges if edge.loop}
    for package, number, block, body in session.rows(
        f"""SELECT package_id, number, {block_sql("block")}, {block_sql("body")}
            FROM blueprint_doubt_rows
            WHERE {block_sql("body")} IN (FROM {session.load({"start": "BIGINT"}, starts)})"""
    ):
        if block in within(body):
            yield package, number


def _at_inputs(session: Session, program: Program) -> Iterator[tuple[int, int]]:
    query = "SELECT package_id, lower(macro), lower(input) FROM blueprint_reread_rows"
    rereads = set(session.rows(query))
    macros = {
        (site.home.id, site.number): (site.definer.id, site.member.lower())
        for site in program.sites
        if site.how == "macro" and site.definer
    }
    for package, number, macro, pin in session.rows(
        """SELECT package_id, number, macro, lower(input) FROM blueprint_doubt_rows
           WHERE lower(input) IN (SELECT lower(input) FROM blueprint_reread_rows)"""
    ):
        if (*macros.get((package, macro), ()), pin) in rereads:
            yield package, number
