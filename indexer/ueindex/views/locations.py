"""The location, rotation and scale of actors in their map, through what they are attached to."""

from typing import Final

from ueindex.query.session import Session
from ueindex.session import objects
from ueindex.views.level_objects import LOCAL_PATH
from ueindex.views.property_columns import effective_values

_NUMBERS: Final = {
    **{axis: (f"RelativeLocation.{axis.upper()}", 0) for axis in "xyz"},
    **{name: (f"RelativeRotation.{name.title()}", 0) for name in ("pitch", "yaw", "roll")},
    **{f"s{axis}": (f"RelativeScale3D.{axis.upper()}", 1) for axis in "xyz"},
}
"""The path and the default of each."""
_LOCATION: Final = {axis: _NUMBERS[axis] for axis in "xyz"}
_ABSOLUTE: Final = {
    "own_location": ["bAbsoluteLocation", "bAbsoluteTranslation"],
    "own_rotation": ["bAbsoluteRotation"],
    "own_scale": ["bAbsoluteScale"],
}
# The engine's rotators roll about X, then pitch about Y, then yaw about Z.
_QUATERNION: Final = """
    cr * sp * sy_ - sr * cp * cy AS qx, -cr * sp * cy - sr * cp * sy_ AS qy,
    cr * cp * sy_ - sr * sp * cy AS qz, cr * cp * cy + sr * sp * sy_ AS qw"""
_HALF_ANGLES: Final = """
    sin(radians(pitch) / 2) AS sp, cos(radians(pitch) / 2) AS cp, sin(radians(yaw) / 2) AS sy_,
    cos(radians(yaw) / 2) AS cy, sin(radians(roll) / 2) AS sr, cos(radians(roll) / 2) AS cr"""
_TURNS: Final = ("xyz", "yzx", "zxy")
_LIFT: Final = "(qz * qx - qw * qy)"
_YAW: Final = "atan2(2 * (qw * qz + qx * qy), 1 - 2 * (qy * qy + qz * qz))"
_YAW_IF_VERTICAL: Final = "atan2(2 * (qw * qz - qx * qy), 1 - 2 * (qx * qx + qz * qz))"
_IS_VERTICAL: Final = f"abs({_LIFT}) > 0.4999995"
# Pointing straight up or down, yaw and roll turn about one axis, and yaw is given all of it.
_ROTATOR: Final = {
    "pitch": f"if({_IS_VERTICAL}, sign({_LIFT}) * pi() / 2, asin(2 * {_LIFT}))",
    "yaw": f"if({_IS_VERTICAL}, {_YAW_IF_VERTICAL}, {_YAW})",
    "roll": f"if({_IS_VERTICAL}, 0, atan2(-2 * (qw * qx + qy * qz), 1 - 2 * (qx * qx + qy * qy)))",
}
_OWN: Final = {"own_location": "xyz", "own_rotation": _ROTATOR, "own_scale": ("sx", "sy", "sz")}


def locations(session: Session, level: str, roots: str, *, whole: bool) -> str:
    """Select map_id, root, x, y, z and is_approximate, for the map_id and root of `roots`.

    With the `whole` transform come pitch, yaw, roll, sx, sy and sz.
    """
    numbers = _NUMBERS if whole else _LOCATION
    links = session.temporary(
        f"""SELECT map_id, local_path, min({LOCAL_PATH.format("value")}) AS parent
            FROM {objects.VALUES} JOIN {level} USING (package_id, number)
            WHERE path = 'AttachParent' AND value <> 'None' AND actor IS NOT NULL GROUP BY ALL"""
    )
    own = f"SELECT map_id, root AS local_path FROM {roots}"
    attached = session.temporary(
        f"""WITH RECURSIVE chain AS (
                SELECT map_id, local_path FROM {links} SEMI JOIN ({own}) USING (map_id, local_path)
                UNION SELECT map_id, parent FROM chain JOIN {links} USING (map_id, local_path))
            FROM chain"""
    )
    free = _relative(session, level, f"({own}) EXCEPT FROM {attached}", numbers, {})
    more = {**_ABSOLUTE, "socket": ["AttachSocketName"]}
    parts = session.temporary(
        f"""SELECT *, {_QUATERNION} FROM (
                SELECT *, {_HALF_ANGLES}
                FROM ({_relative(session, level, f"FROM {attached}", _NUMBERS, more)})
                LEFT JOIN {links} USING (map_id, local_path))"""
    )
    # Rounding hides that the cosine of a right angle is not quite 0.
    rounded = ", ".join(f"round({axis}, 6) + 0" for axis in numbers)
    return f"""SELECT map_id, local_path AS root, {", ".join(numbers)}, false AS is_approximate
               FROM ({free}) UNION ALL
               SELECT map_id, local_path, {rounded}, is_approximate FROM ({_composed(parts)})"""


def _relative(
    session: Session,
    level: str,
    wanted: str,
    numbers: dict[str, tuple[str, int]],
    more: dict[str, list[str]],
) -> str:
    # A stray copy of an external actor's file has the same paths; one stands for both.
    rows = f"""
        FROM {level} SEMI JOIN ({wanted}) USING (map_id, local_path) WHERE actor NOTNULL
        QUALIFY row_number() OVER (PARTITION BY map_id, local_path ORDER BY package, number) = 1"""
    columns = {name: [path] for name, (path, _) in numbers.items()}
    is_open = "".join(f" OR {name}_is_open" for name in more)
    typed = (
        f"""CASE WHEN {name} IS NULL THEN if({name}_is_open{is_open}, NULL, {default})
                 WHEN isfinite(TRY_CAST({name} AS DOUBLE)) THEN TRY_CAST({name} AS DOUBLE)
            END AS {name}"""
        for name, (_, default) in numbers.items()
    )
    return f"""SELECT {", ".join(("map_id", "local_path", *typed, *more))}
               FROM ({effective_values(session, rows, columns | more)})"""


def _composed(parts: str) -> str:
    """Compose transforms from the top down, which never reaches a loop or a missing part."""
    turned = ", ".join(f"2 * (pq{b} * v{c} - pq{c} * v{b}) AS t{a}" for a, b, c in _TURNS)
    location = ", ".join(
        f"if(own_location = 'True', {a}, p{a} + v{a} + pqw * t{a} + pq{b} * t{c} - pq{c} * t{b})"
        for a, b, c in _TURNS
    )
    # A parent that is mirrored reverses the turns about the other axes.
    mirrored = ", ".join(
        f"c.q{a} * (1 - 2 * ((p.s{b} < 0) <> (p.s{c} < 0))::INTEGER) AS m{a}" for a, b, c in _TURNS
    )
    products = {
        **{f"q{a}": f"pqw * m{a} + pq{a} * qw + pq{b} * m{c} - pq{c} * m{b}" for a, b, c in _TURNS},
        "qw": "pqw * qw - pqx * mx - pqy * my - pqz * mz",
    }
    rotation = ", ".join(f"if(own_rotation = 'True', {q}, {sql})" for q, sql in products.items())
    scale = ", ".join(f"if(own_scale = 'True', s{a}, s{a} * ps{a})" for a in "xyz")
    state = (*"xyz", *products, "sx", "sy", "sz")
    of_parent = ", ".join(f"p.{name} AS p{name}" for name in state)
    scaled = ", ".join(f"c.{a} * p.s{a} AS v{a}" for a in "xyz")
    rotator = ", ".join(f"degrees({sql}) AS {name}" for name, sql in _ROTATOR.items())
    own = ", ".join(f"if({flag} = 'True', {n}, NULL)" for flag in _OWN for n in _OWN[flag])
    return f"""
        WITH RECURSIVE world AS (
            SELECT map_id, local_path, {", ".join(state)}, false AS is_approximate
            FROM {parts} WHERE parent IS NULL
            UNION ALL
            SELECT map_id, local_path, {location}, {rotation}, {scale}, was_approximate
                   OR coalesce(socket <> 'None', false)
            FROM (SELECT *, {turned} FROM (
                SELECT c.*, {of_parent}, {scaled}, {mirrored}, p.is_approximate AS was_approximate
                FROM world p JOIN {parts} c ON c.map_id = p.map_id AND c.parent = p.local_path)))
        SELECT map_id, local_path, x, y, z, {rotator}, sx, sy, sz, is_approximate FROM world
        UNION ALL
        SELECT map_id, local_path, {own}, false
        FROM {parts} ANTI JOIN world USING (map_id, local_path)
        WHERE 'True' IN ({", ".join(_OWN)})"""
