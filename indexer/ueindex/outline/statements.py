"""A graph's wires of execution as nested statements.

A node with one way into it is written where that way comes from. One where ways join is written
after the last node that they all pass, so only a jump that nesting cannot say needs a `goto`.
"""

from collections import defaultdict
from collections.abc import Callable
from enum import Enum

from ueindex.blueprints.kinds import Kind, is_loop_body
from ueindex.formats import printable
from ueindex.outline.calls import Calls, identifier, role_of
from ueindex.outline.expressions import ATOM
from ueindex.outline.lines import DEEPEST, Line, Names, extra, plain
from ueindex.outline.pins import name_of
from ueparse.graphs import Link, Pin


class _Flow(Enum):
    """How execution leaves a statement, other than by a wire."""

    ENDS = "nothing is linked"
    IS_SAID = "the statement's own lines have said it"


_Next = Link | _Flow
_Way = tuple[Pin, _Next]


class Statements:
    def __init__(self, calls: Calls) -> None:
        self._calls, self._nodes, self._kinds = calls, calls.nodes, calls.kinds
        self.ways = list(map(self._ways, range(len(self._nodes))))
        entered: defaultdict[int, set[int]] = defaultdict(set)
        for ways in self.ways:
            for _, to in ways:
                if isinstance(to, Link):
                    entered[to.node].add(to.pin)
        is_apart = (Kind.TIMELINE, Kind.TUNNEL)
        self._main = {at: min(p) for at, p in entered.items() if self._kinds[at] not in is_apart}
        """The pin by which each node is entered. Its others, such as Reset, read as methods."""
        self.entered = entered.keys()
        self._joins: defaultdict[int, list[int]] = defaultdict(list)
        self._is_join = set[int]()
        self.written = set[int]()
        self._labels: defaultdict[int, Line] = defaultdict(lambda: Line(""))
        self._label_names, self._named = Names(), dict[int, str]()
        self._loops, self._postponed = list[int](), list[int]()
        self._turn, self._gotos = dict[int, int](), list[tuple[int, Line]]()
        """The order in which the nodes were written, and each `goto` with its node."""

    def _ways(self, at: int) -> list[_Way]:
        wires = self._calls.wires
        pins = self._nodes[at].pins if at not in wires.reroutes else []
        outputs = (pin for pin in pins if pin.is_exec and pin.is_output)
        nowhere: list[_Next] = [_Flow.ENDS]
        return [(pin, to) for pin in outputs for to in wires.ends(pin) or nowhere]

    def _is_main(self, to: _Next) -> bool:
        return isinstance(to, Link) and self._main.get(to.node) == to.pin

    def _after(self, at: int) -> list[int]:
        links = (to for _, to in self.ways[at] if isinstance(to, Link) and self._is_main(to))
        nodes = [link.node for link in links]
        runs_each = self._kinds[at] in (Kind.LOOP, Kind.SEQUENCE)  # so two ways to one node join
        return nodes if runs_each else list(dict.fromkeys(nodes))

    def claim(self, start: int, entry: str) -> None:
        """Give an entry the nodes that no earlier one reaches, and find where their ways join."""
        owners, order = self._calls.entry_of, list[int]()
        owners[start], trail = entry, [(start, iter(self._after(start)[::-1]))]
        while trail:
            following = next((each for each in trail[-1][1] if each not in owners), None)
            if following is None:
                order.append(trail.pop()[0])
            else:
                owners[following] = entry
                trail.append((following, iter(self._after(following)[::-1])))
        rank = {at: place for place, at in enumerate(reversed(order))}
        dominator: dict[int, int] = {}
        for at in rank:
            if at in self._is_join:
                self._joins[dominator[at]].append(at)
            for to in (each for each in self._after(at) if rank.get(each, 0) > rank[at]):
                one, other = at, dominator.get(to, at)
                if to in dominator:
                    self._is_join.add(to)
                while one != other:
                    one, other = (
                        (dominator[one], other)
                        if rank[one] > rank[other]
                        else (one, dominator[other])
                    )
                dominator[to] = one

    def body(self, start: int, is_entry: bool) -> list[Line]:
        """Return the lines that follow an entry, or those from an unreachable node on."""
        lines = self._block(start, None, 0, is_entry)
        for at in self._postponed:
            if at not in self.written:
                lines += [Line("end"), *self._block(at, None, 0)]
        self._postponed.clear()
        return lines

    def _block(
        self, first: _Next | int, follow: int | None, depth: int, is_entry: bool = False
    ) -> list[Line]:
        """`follow` is the node that the reader will take to come after these lines."""
        lines, joins, to = list[Line](), list[int](), first
        while True:
            if isinstance(to, Link) and self._is_next(to):
                if depth <= DEEPEST:
                    to = to.node
                else:
                    self._postponed.append(to.node)
            if isinstance(to, int):
                self.written.add(to)
                self._turn[to] = len(self._turn)
                joins += reversed(self._joins[to])
                lines.append(self._labels[to])
                then = joins[-1] if joins else follow
                to, is_entry = self._statement(to, lines, then, depth + 1, is_entry), False
                continue
            lines += self._jump(to, joins[-1] if joins else follow)
            if not joins:
                return lines
            to = joins.pop()

    def _detour(self, first: _Next, depth: int) -> list[Line]:
        """A loop or a sequence goes on after these lines, even if a `goto` leads out of them."""
        start, earlier, self._gotos = len(self._turn), self._gotos, []
        lines = self._block(first, None, depth)
        for at, line in self._gotos:
            line.text += "  [and back]" * (self._turn.get(at, -1) < start)
        self._gotos = earlier
        return lines

    def _is_next(self, to: Link) -> bool:
        is_new = to.node not in self.written and to.node not in self._is_join
        return is_new and self._is_main(to) and self._calls.entry_of[to.node] == self._calls.entry

    def _label(self, at: int) -> str:
        if at not in self._named:
            name = identifier(self._nodes[at].member or self._calls.title(at))
            self._named[at] = self._label_names.new(name, self._calls.id_of(at))
            self._labels[at].text = f"label {self._named[at]}:"
        return self._named[at]

    def _jump(self, to: _Next, follow: int | None) -> list[Line]:
        ending = [Line("end")] if follow is not None and to is not _Flow.IS_SAID else []
        if not isinstance(to, Link):
            return ending
        calls, node = self._calls, self._nodes[to.node]
        if self._is_main(to):
            if to.node == follow:
                return []
            self._gotos.append((to.node, line := Line(f"goto {self._label(to.node)}")))
            return [line]
        port = name_of(calls.pin(to))
        if self._kinds[to.node] is Kind.TUNNEL:
            self.written.add(to.node)
            values = calls.arguments(calls.inputs(to.node))
            text = f"exit {port}" + (f"({values})" if values else "") + calls.notes(to.node)
            return [*calls.flush(), calls.line(to.node, text)]
        if port.lower() == "break" and self._loops[-1:] == [to.node]:
            return [Line("break")]
        is_timeline = self._kinds[to.node] is Kind.TIMELINE
        name = printable(node.member) if is_timeline else self._label(to.node)
        return [Line(f"{name}.{port}()", name=calls.title(to.node)), *ending]

    def _statement(
        self, at: int, lines: list[Line], follow: int | None, depth: int, is_entry: bool
    ) -> _Next:
        """Adds a node's lines, and returns where execution goes on at the same depth."""
        calls, kind, ways = self._calls, self._kinds[at], self.ways[at]
        names = [pin.name.lower() for pin, _ in ways]

        def add(text: str) -> Line:
            text += calls.notes(at)
            lines.extend([*calls.flush(), line := calls.line(at, text)])
            return line

        def block(to: _Next, then: int | None = follow) -> list[Line]:
            return self._block(to, then, depth)

        if is_entry:
            head = Line("")
        elif kind is Kind.RETURN or self._nodes[at].tunnel == "exit":
            add(f"return {calls.arguments(calls.inputs(at), may_be_bare=True)}".rstrip())
            return _Flow.IS_SAID
        elif kind is Kind.SEQUENCE:
            linked = [way for way in ways if way[1] is not _Flow.ENDS]
            if len(linked) < 2:
                line = add("sequence")
                line.is_minor = plain(line.text) == "sequence"
                return linked[0][1] if linked else _Flow.ENDS
            for place, (_, to) in enumerate(linked):
                part = Line("then:") if place else add("sequence:")
                lines += [part] if place else []
                part.children = block(to) if place + 1 == len(linked) else self._detour(to, depth)
            return _Flow.IS_SAID
        elif names[1:] in (["else"], ["castfailed"], ["is not valid"]) and self._parts(ways):
            self._branch(at, add, block, lines)
            return _Flow.IS_SAID
        elif kind is Kind.LOOP and len(ways) == 2 and is_loop_body(names[0]):
            head = add(self._loop(at))
            self._loops.append(at)
            head.children = self._detour(ways[0][1], depth)
            self._loops.pop()
            return ways[1][1]
        else:
            is_switch = "switch" in role_of(self._nodes[at]) and "then" not in names
            text = self._switch(at) if is_switch else self._assigned(at, "=")
            head = add(text + ":" * (len(ways) > 1 and "then" not in names))
        if len(ways) <= 1:
            return ways[0][1] if ways else _Flow.ENDS
        # With an output named `then`, the others are events that may come later.
        onward = names.index("then") if "then" in names else None
        head.children = self._cases(
            at, onward, lambda to: block(to, follow if onward is None else None)
        )
        lines += head.children if is_entry else []
        return _Flow.IS_SAID if onward is None else ways[onward][1]

    def _cases(
        self, at: int, onward: int | None, block: Callable[[_Next], list[Line]]
    ) -> list[Line]:
        grouped: defaultdict[_Next, list[str]] = defaultdict(list)
        for place, (pin, to) in enumerate(self.ways[at]):
            if place != onward:
                enums = (p.type.object for p in self._nodes[at].pins if p.name == "Selection")
                is_stored = pin.name.startswith("NewEnumerator")
                enum = f"{next(enums, '').rpartition('.')[2]}::" if is_stored else ""
                grouped[to].append(printable(enum) + name_of(pin))
        cases = []
        for to, names in grouped.items():
            cases.append(Line(f"on {', '.join(names)}:", children=(body := block(to))))
            cases[-1].is_minor = to is _Flow.ENDS and not body
        return cases

    @staticmethod
    def _parts(ways: list[_Way]) -> bool:
        return ways[0][1] != ways[1][1] or ways[0][1] is _Flow.ENDS

    def _results(self, at: int) -> list[str]:
        calls = self._calls
        return [calls.output_name(link) for link in calls.outputs(at) if calls.used[link]]

    def _assigned(self, at: int, sign: str) -> str:
        text = self._calls.call(at).text
        entries = [n for n, p in enumerate(self._nodes[at].pins) if p.is_exec and not p.is_output]
        if entries and self._main.get(at, entries[0]) != entries[0]:
            text += f".{name_of(self._nodes[at].pins[self._main[at]])}()"
        results = ", ".join(self._results(at))
        return f"{results} {sign} {text}" if results else text

    def _switch(self, at: int) -> str:
        return f"switch {self._calls.arguments(self._calls.inputs(at), may_be_bare=True)}"

    def _branch(
        self,
        at: int,
        add: Callable[[str], Line],
        block: Callable[[_Next], list[Line]],
        lines: list[Line],
    ) -> None:
        calls, ((_, yes), (_, no)) = self._calls, self.ways[at]
        inputs = calls.inputs(at)
        if self._kinds[at] is Kind.BRANCH and len(inputs) == 1:
            term = calls.value(inputs[0])
            condition, bracketed = term.text, term.within(ATOM)
        else:
            condition = self._assigned(at, ":=")
            bracketed = f"({condition})" if self._results(at) else condition
        head = add(f"if {condition}:")
        head.children, otherwise = block(yes), block(no)
        if otherwise and not head.children:
            head.text = head.text.replace(f"if {condition}", f"if not {bracketed}", 1)
            head.children = otherwise
        elif otherwise:
            lines.append(Line("else:", children=otherwise))
        head.children = head.children or [Line("pass")]

    def _loop(self, at: int) -> str:
        calls, name = self._calls, self._nodes[at].member.lower()
        results, inputs = ", ".join(self._results(at)) or "_", calls.inputs(at)
        if name == "whileloop" and len(inputs) == 1:
            return f"while {calls.value(inputs[0]).text}:"
        if name.startswith("foreachloop") and len(inputs) == 1:
            macro = extra(f" [{printable(self._nodes[at].member)}]")
            return f"for {results} in {calls.value(inputs[0]).text}{macro}:"
        return f"for {results} in {calls.call(at).text}:"


def simplified(lines: list[Line]) -> list[Line]:
    """Drop the labels that nothing jumps to, and write `elif` for a lone `if` under `else`."""
    found = []
    for line in lines:
        line.children = inner = simplified(line.children)
        words = [each.text.partition(" ")[0] for each in inner]
        if line.text == "else:" and words[:1] == ["if"] and {*words[1:]} <= {"elif", "else:"}:
            inner[0].text = f"el{inner[0].text}"
            found += inner
        elif line.text:
            found.append(line)
    return found
