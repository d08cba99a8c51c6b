"""`GameSoundClass` and `GameLoadingBehavior`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Final

from ueindex.classes.defaults import ENGINE_DEFAULT
from ueindex.project.game_settings import MASTER_SOUND_CLASS
from ueindex.query.session import Session
from ueindex.session import objects
from ueindex.sql.quoting import literal
from ueindex.values.subjects import Subjects
from ueindex.values.value_types import converted
from ueindex.views.answers import (
    EXPORT_AGAIN,
    agreed,
    answer,
    answers,
    as_found,
    game_settings,
    inherited,
    is_a,
    main_assets,
    no_answer,
    or_default,
    targets,
)
from ueindex.views.property_columns import values_of

_CLASS: Final = "GameSoundClass"
_LOADING: Final = "GameLoadingBehavior"
_IS_INHERITED: Final = "ends_with({}.value, 'Inherited')"


def compute(session: Session, subjects: Subjects, keys: Mapping[int, str]) -> str:
    is_class = _CLASS.lower() in map(str.lower, keys.values())
    rows = (_classes if is_class else _loading_behaviors)(session, subjects)
    return as_found(session, rows, "found", keys)


def _of_sounds(session: Session, sounds: Subjects, **more: str) -> str:
    """Return a table of answers with each sound's class as `own`, leaving a cue's nodes aside."""
    rows = answers(session, sounds, stated="SoundClassObject", **more)
    stated = or_default(session, "stated", "None")
    own = f"if(({stated}).value IN ('None', ''), {_default_class(session)}, stated)"
    return session.temporary(f"SELECT *, {own} AS own FROM ({rows})")


def _default_class(session: Session) -> str:
    if not (settings := session.cached(game_settings)):
        return no_answer(session, _CLASS, EXPORT_AGAIN)
    if settings.sound_class is None:
        return answer(literal(MASTER_SOUND_CLASS + ".Master"))
    return answer(literal(session.redirects.reference(settings.sound_class or "None")), "'config'")


def _classes(session: Session, subjects: Subjects) -> str:
    """Return a SELECT of each `subject` and its answer, `found`."""
    is_component = is_a(session, f"({subjects.select()})", "AudioComponent")
    players = session.temporary(
        answers(session, subjects.where(is_component), sound="Sound", own="SoundClassOverride")
    )
    assets = main_assets(session, "SoundBase")
    played = targets(session, f"SELECT sound.value FROM {players}", assets.condition)
    asked = _of_sounds(session, subjects.where(f"NOT ({is_component})"))
    others = _of_sounds(session, assets.within(f"SELECT used FROM {played}"))
    source = "if(s.own.source IN ('property', 'tag'), 'inherited from ' || target, s.own.source)"
    base = f"""CASE WHEN p.own.value ISNULL THEN p.own
        WHEN ({or_default(session, "sound", "None")}).value = 'None'
            THEN if(p.own.value = 'None', {_default_class(session)}, p.own)
        WHEN used ISNULL THEN {answer("NULL", "NULL", "coalesce(lost, sound.unknown)")}
        WHEN p.own.value <> 'None' THEN p.own
        ELSE {answer("s.own.value", source, "s.own.unknown")} END"""
    rows = session.temporary(
        f"""SELECT subject, package_id AS cue, own AS base FROM {asked} UNION ALL
            SELECT p.subject, used, {base} FROM {players} p
            LEFT JOIN {played} ON reference = sound.value
            LEFT JOIN {others} s ON s.package_id = used"""
    )
    columns = {"cue": "INTEGER", "by_node": "VARCHAR"}
    nodes = session.load(columns, _by_nodes(session, f"SELECT cue FROM {rows}"))
    each = f"if(by_node NOTNULL, {answer('by_node', literal('SoundNodeSoundClass'))}, base)"
    several = "Its cue's nodes give it several classes, or cannot be read. Test those nodes."
    package = f"lower({converted('reference', 'each.value')})"
    return agreed(
        f"SELECT subject, {each} AS each FROM {rows} LEFT JOIN {nodes} USING (cue)",
        f"count(DISTINCT {package}) <= 1 AND NOT bool_or(each.value = '?')",
        no_answer(session, _CLASS, several),
    )


def _by_nodes(session: Session, cues: str) -> Iterator[tuple[int, str | None]]:
    """Yield the classes that a cue's nodes give its sounds, or `?` if we cannot tell."""
    marked = objects.read(session, classes=["SoundNodeSoundClass"], packages=cues)
    stored = values_of(session, ["SoundNode", "SoundCue"], f"SELECT package_id FROM ({marked})")
    below, classes = defaultdict[tuple[int, str], list[str]](list), dict[tuple[int, str], str]()
    for cue, node, path, value in session.rows(
        rf"""SELECT package_id, split_part(object, ':', 2), path, value FROM {stored}
             WHERE regexp_full_match(path, '|FirstNode|SoundClassOverride|ChildNodes(\[\d+\])?')
               AND type <> 'length' AND value IS DISTINCT FROM 'None'"""
    ):
        if value is None:
            yield cue, "?"
        elif path == "SoundClassOverride":
            classes[cue, node] = value
        else:
            below[cue, node].append(value.rpartition(":")[2])
    for cue in {cue for cue, _ in classes}:
        reached: list[tuple[str, str | None]] = [("", None if below[cue, ""] else "?")]
        for node, above in reached:
            own = classes.get((cue, node), above)
            reached += {(child, own) for child in below[cue, node]}.difference(reached)
            if not below[cue, node]:
                yield cue, own


def _loading_behaviors(session: Session, subjects: Subjects) -> str:
    waves = _of_sounds(session, subjects, behavior="LoadingBehavior")
    classes = main_assets(session, "SoundClass")
    stored = session.temporary(
        answers(session, classes, behavior="Properties.LoadingBehavior", parent="ParentClass")
    )
    # Only where a class sets it can a cue matter.
    is_set = f"EXISTS (FROM {stored} WHERE {_IS_INHERITED.format('behavior')} IS NOT true)"
    cues = _of_sounds(session, main_assets(session, "SoundCue").where(is_set))
    named = f"""SELECT own.value FROM {waves} UNION SELECT own.value FROM {cues}
                UNION SELECT parent.value FROM {stored}"""
    found = targets(session, named, classes.condition)
    # A class that leads to no answer, or into a loop, leaves it to the console variable.
    given = session.temporary(
        f"""WITH RECURSIVE steps AS (
                SELECT reference, parent.value AS above, CASE
                    WHEN lost NOTNULL AND lower(target) <> lower('{MASTER_SOUND_CLASS}')
                        THEN {answer("NULL", "NULL", "lost")}
                    WHEN used NOTNULL AND {_IS_INHERITED.format("behavior")} IS NOT true
                        THEN {inherited("behavior", "target")}
                    WHEN parent.value ISNULL THEN parent END AS given
                FROM {found} LEFT JOIN {stored} ON package_id = used
            ), chain AS (
                FROM steps UNION
                SELECT c.reference, s.above, s.given FROM chain c
                JOIN steps s ON s.reference = c.above WHERE c.given ISNULL)
            SELECT reference, given FROM chain WHERE given NOTNULL"""
    )
    settings = session.cached(game_settings)
    differs = "The project's .ini files give it several defaults. Set it in the wave or its class."
    default = no_answer(session, _LOADING, differs if settings else EXPORT_AGAIN)
    if settings and (name := settings.loading_behavior):
        default = answer(
            literal(name), literal(ENGINE_DEFAULT if name == "LoadOnDemand" else "config")
        )
    by_cues = f"""SELECT lower(target) AS wave, list(split_part(given.value, '::', -1)) AS by_cues
                  FROM {cues} JOIN {given} ON reference = own.value
                  JOIN dependency_rows USING (package_id) GROUP BY 1"""
    by_cue = "A cook may take it from a cue that plays the wave. Set it in the wave."
    others = "[b FOR b IN by_cues IF b IS DISTINCT FROM split_part(usual.value, '::', -1)]"
    return f"""
        SELECT subject, CASE
            WHEN {_IS_INHERITED.format("behavior")} IS NOT true THEN behavior
            WHEN own.value ISNULL THEN own
            WHEN len({others}) > 0 THEN {no_answer(session, _LOADING, by_cue)}
            ELSE usual END AS found
        FROM (SELECT *, coalesce(given, {default}) AS usual
              FROM {waves} LEFT JOIN {given} ON reference = own.value)
        LEFT JOIN ({by_cues}) ON wave = lower(package)"""
