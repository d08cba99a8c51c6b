"""Links the stored blocks of every package into one program, by resolving calls and macros."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, NamedTuple

from ueindex.blueprints.algorithms import cycles
from ueindex.blueprints.classes import IN_ORDER, Block, Class, Classes, block_sql
from ueindex.blueprints.edges import Edge, with_wired_loops
from ueindex.blueprints.effects import (
    IGNORE,
    LATENT,
    LOOP,
    RELIABLE_RPC,
    UNKNOWN,
    EffectTable,
    Known,
    class_key,
)
from ueindex.blueprints.macros import Edges, Instance, Macros
from ueindex.query.session import Session
from ueindex.sql.quoting import literal

_LOOP_HEAD: Final = 1 << 30
"""Added to a block, it gives one that no package stores."""


@dataclass(eq=False, slots=True)
class Site:
    """A node that calls something, or that is a loop."""

    home: Class
    block: Block | None
    """This is None if nothing reaches it."""
    number: int
    how: str
    """`self`, `parent`, `call`, `macro`, `loop`, or `opaque` for an unreadable collapsed graph."""
    owner: str
    member: str
    pin: str
    varies: bool
    """Its target may be another object each time."""
    definer: Class | None = None
    callee: Block | None = None
    problem: str | None = None
    effects: tuple[str, ...] = ()
    """Its own, without those of `callee`."""
    is_ignored: bool = False

    @property
    def call(self) -> "Call":
        return Call(self.member, (self.definer or self.home).package)


class Call(NamedTuple):
    """One link of a chain."""

    label: str
    package: str


class Entry(NamedTuple):
    home: Class
    number: int
    call: Call
    per_frame: bool


class Program:
    def __init__(self, session: Session) -> None:
        self.classes = Classes(session)
        self.entries: dict[Block, Entry] = {}
        self.sites: list[Site] = []
        self.sites_in: defaultdict[Block, list[Site]] = defaultdict(list)
        self._exits: defaultdict[Block, list[str]] = defaultdict(list)
        self._undecided: dict[Block, tuple[int, str]] = {}
        """The node and title of each block on a cycle of wires through a macro."""
        self._implementations: dict[tuple[Class | str, str], list[tuple[Block, Class]]] = {}
        self._read_entries(session)
        self._read_sites(session)
        self.following = self._through_macros(_read_edges(session))

    def home_of(self, block: Block) -> Class:
        return self.classes.by_id[block >> 32]

    def _read_entries(self, session: Session) -> None:
        for block, role, name, pin, number, per_frame, is_reliable_rpc in session.rows(
            f"""SELECT {block_sql("block")}, role, name, pin, number, per_frame, is_reliable_rpc
                FROM blueprint_entry_rows {IN_ORDER}, block, pin"""
        ):
            home = self.home_of(block)
            if role == "exit":
                self._exits[block].append(pin.lower())
                continue
            if role == "undecided":
                self._undecided[block] = number, name
                continue
            call = Call(f"{home.name}.{name}", home.package)
            self.entries[block] = Entry(home, number, call, per_frame)
            if is_reliable_rpc:
                home.reliable_rpcs.add(name.lower())
            if role == "function":
                home.functions.setdefault(name.lower(), block)
            elif role == "macro":
                home.macros[name.lower(), pin.lower()] = block

    def _read_sites(self, session: Session) -> None:
        project = session.project
        table = EffectTable(project)
        interfaces = ", ".join(map(literal, self.classes.implementers)) or "''"
        used: set[Known] = set()
        for number, *stored, is_latent in session.rows(
            f"""SELECT package_id, {block_sql("block")}, number, how, owner, member, pin, varies,
                       is_latent
                FROM (FROM blueprint_site_rows
                      WHERE is_latent OR lower(owner) IN ({interfaces})
                         OR NOT (starts_with(owner, '/Script/') AND how = 'call')
                         OR regexp_full_match(lower(member), {literal(table.any_function)}))
                {IN_ORDER}, number, how, pin"""
        ):
            site = Site(self.classes.by_id[number], *stored)
            self._resolve(site)
            listed = table.named(site.member)
            if listed := listed and [known for known in listed if _is_of(session, site, known)]:
                used.update(listed)
            effects = {known.effect for known in listed}
            if _sends_reliably(site):
                effects.add(RELIABLE_RPC)
            if effects or is_latent or site.problem or site.how == "loop":
                _set_effects(site, effects, is_latent)
            self._add_site(site)
        for known in table.entries:
            if project and known.place and known not in used:
                problem = f"No Blueprint calls '{known.written}'. Check its spelling."
                session.notice(str(project.config.error(known.place, problem)))

    def _add_site(self, site: Site) -> None:
        self.sites.append(site)
        if site.block is not None:
            self.sites_in[site.block].append(site)

    def _resolve(self, site: Site) -> None:
        name, home = site.member.lower(), site.home
        if site.how == "opaque":
            site.problem = f"the collapsed graph {site.member} cannot be read"
        elif site.how == "macro":
            definer = site.definer = self.classes.find(site.owner)
            if definer:
                site.callee = definer.macros.get((name, site.pin.lower()))
                if site.callee is None and site.block is not None:
                    lack = f"it has no macro {site.member} with these pins"
                    site.problem = _cannot_read(definer, name, lack)
            elif not site.owner:
                site.problem = "its macro is missing"
        elif site.how != "loop":
            start = home if site.how == "self" else home.parent
            if site.how == "call":
                start = self.classes.find(site.owner)
            definer = site.definer = start.definer(name) if start else None
            if definer:
                site.callee = definer.functions.get(name)
                site.problem = _cannot_read(definer, name) if site.callee is None else None
            elif start and not start.may_inherit_from_code():
                site.definer, site.problem = start, f"{start.package} has no function {site.member}"

    def _through_macros(self, stored: Edges) -> Edges:
        instances = {
            (site.home.id, site.number, site.pin): Instance(site.member, site.callee)
            for site in self.sites
            if site.how == "macro" and site.callee is not None
        }
        edges = Macros(instances, self._exits, stored).edges
        head_of = self._add_loop_heads(edges)
        if not head_of:
            return edges
        # A loop that is found only now may be in a macro, whose outputs are then in its body.
        marked = with_wired_loops(edges, head_of, lambda block: self._undecided[block][1])
        return Macros(instances, self._exits, marked).edges

    def _add_loop_heads(self, edges: Edges) -> dict[Block, Block]:
        """Add a loop head for each cycle of wires on which no macro waits."""
        at_once = {
            block: [edge.to for edge in edges.get(block, ()) if not edge.waits]
            for block in self._undecided
        }
        head_of: dict[Block, Block] = {}
        for cycle in cycles(at_once):
            first = min(cycle, key=self._undecided.__getitem__)
            head, (number, _) = first + _LOOP_HEAD, self._undecided[first]
            place = self.home_of(first), head, number
            self._add_site(Site(*place, "loop", "", "Loop", "", varies=False, effects=(LOOP,)))
            head_of |= dict.fromkeys(cycle, head)
        return head_of

    def targets(self, site: Site, self_class: Class) -> Iterator[tuple[Block, Class]]:
        """Yield where a call may arrive, and what self then is, given what it is at the call."""
        name = site.member.lower()
        if site.how == "self":
            yield from self._implementations_in(self_class, name)
        elif site.how == "call":
            if owner := self.classes.find(site.owner):
                yield from self._implementations_in(owner, name)
            yield from self._implementations_of(self.classes.interface_key(site.owner), name)
        elif site.callee is not None:
            yield site.callee, self_class

    def _implementations_in(self, static: Class, name: str) -> list[tuple[Block, Class]]:
        if (static, name) not in self._implementations:
            pairs = [(static.definer(name), static), *((c, c) for c in static.descendants())]
            self._implementations[static, name] = [
                (definer.functions[name], self_class)
                for definer, self_class in pairs
                if definer and name in definer.functions
            ]
        return self._implementations[static, name]

    def _implementations_of(self, interface: str, name: str) -> list[tuple[Block, Class]]:
        if (interface, name) not in self._implementations:
            self._implementations[interface, name] = [
                found
                for each in self.classes.implementers.get(interface, ())
                for found in self._implementations_in(each, name)
            ]
        return self._implementations[interface, name]


def _read_edges(session: Session) -> Edges:
    edges: Edges = defaultdict(list)
    for source, target, loop, macro, pin, output, waits, is_choice in session.rows(
        f"""SELECT {block_sql("source")}, {block_sql("target")}, loop, macro, input, output,
                   waits, is_choice
            FROM blueprint_edge_rows
            {IN_ORDER}, source, target, loop, macro, input, output, waits, is_choice"""
    ):
        through = None if macro is None else (macro, pin, output)
        edges[source].append(Edge(target, loop, through, waits, is_choice))
    return edges


def _cannot_read(definer: Class, name: str, otherwise: str = "") -> str:
    problem = definer.unreadable.get(name) or definer.problem or otherwise
    return f"{definer.package} cannot be read ({problem})"


def _sends_reliably(site: Site) -> bool:
    """A call of the parent's event runs where it is."""
    definer = site.definer if site.how in ("self", "call") else None
    return definer is not None and definer.is_reliable_rpc(site.member.lower())


def _set_effects(site: Site, effects: set[str], is_latent: bool) -> None:
    site.is_ignored = IGNORE in effects
    if site.problem and not effects:  # what the table says of a function settles it
        effects.add(UNKNOWN)
    if is_latent:
        effects.add(LATENT)
    if site.how == "loop":
        effects.add(LOOP)
    site.effects = () if site.is_ignored else tuple(sorted(effects))


def _is_of(session: Session, site: Site, known: Known) -> bool:
    """Tell whether a site calls the function of the class that an entry of the table names."""
    if known.owner is None:
        return True
    names = [site.owner, site.definer.package if site.definer else ""]
    if site.how in ("self", "parent"):
        names += (each.package for each in site.home.lineage())
    if any(name and known.owner.fullmatch(class_key(name)) for name in names):
        return True
    if site.callee is not None or site.how not in ("self", "parent"):
        return False
    # No class is stored with a call on self, so the function may be that of any C++ ancestor.
    lineage = session.ancestry.lineage(f"{site.home.package}.{site.home.name}_C")
    is_ancestor = any(known.owner.fullmatch(name.lower()) for name in lineage.natives)
    return is_ancestor or lineage.gap_below is not None
