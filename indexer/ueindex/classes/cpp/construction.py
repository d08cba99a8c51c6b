"""Plays the effects of a class's constructors, and its ancestors', to see what they leave."""

import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from ueindex.classes import engine
from ueindex.classes.cpp import INITIALISING, LOADING
from ueindex.classes.cpp.literals import numbers_of, type_name
from ueindex.classes.cpp.model import (
    ANY_POINTER,
    EVERYTHING,
    LOCAL,
    Class,
    Code,
    Effect,
    Function,
    Property,
    class_name,
)

_GETTER: Final = re.compile(r"(?:Get|Is|Has)(?!Or[A-Z])[A-Z]\w*")
_CONSTANT: Final = re.compile(r"[A-Z]+_\w+")
_DEPRECATED: Final = re.compile(r"_deprecated\b", re.IGNORECASE)
_MOST_HELPERS: Final = 20


class Outcome(NamedTuple):
    """A property, or all below a path, gets a literal or else becomes unknown."""

    path: str
    """It is in lower case, and starts with `ANY_POINTER` if it may be in any component."""
    literal: str | None
    place: str
    reason: str = ""
    owner: str = ""
    """The class whose code it is."""
    hook: str = ""
    """The function that the engine called, unless that was a constructor."""
    spelt: str = ""
    """The path as the code has it, where it gets a literal."""


class Component(NamedTuple):
    name: str
    class_name: str
    """It is empty if the component is left out."""
    place: str
    is_replacement: bool


class Construction:
    """`classes` are the project's classes of a lineage, and `natives` all, nearest first."""

    def __init__(self, code: Code, classes: Sequence[Class], natives: Sequence[str] = ()) -> None:
        self._code, self._classes, self._natives = code, classes, natives
        self.properties: dict[str, tuple[Property, str]] = {}
        """Each property has its place, and goes by its stored name in lower case."""
        self.components: dict[str, Component] = {}
        self.outcomes: list[Outcome] = []
        """They are in order, so the last that concerns a property decides."""
        self._pointers = engine.pointers(natives)
        self._nullable: set[str] = set()
        """These pointers come from a cast that may have failed."""
        self._getters: dict[str, str] = {}
        self._methods: list[str] = []
        self._helpers_run: list[str] = []
        self._owner = self._hook = ""
        for each in reversed(classes):
            self._construct(each)
        for self._hook in (*INITIALISING, *LOADING):
            for each in reversed(classes):
                self._owner = each.name
                self._run(each, self._hook)

    def _construct(self, each: Class) -> None:
        self._owner = each.name
        self._methods += each.methods
        self._getters |= {f"{name}()": member for name, member in each.getters.items()}
        repeated = []
        for declared in each.properties:
            key, place = stored_name(declared.name).lower(), f"{each.file}:{declared.line}"
            repeated += [(key, place)] if key in self.properties else []
            self.properties[key] = declared, place
            self._note(key, "{}", place)
        for effect in each.initialisers:
            self._apply(effect, each.file)
        self._run(each, "")
        for key, place in repeated:
            self._doubt(key, place, "declares it a second time")

    def _run(self, owner: Class, name: str) -> None:
        functions = [function for function in owner.functions if function.name == name]
        defined = [function for function in functions if function.effects is not None]
        what = name or "a constructor"
        if name:
            is_whole = len(defined) >= max(1, owner.methods.count(name))
        else:  # two in one file may be two constructors, of which one is defined in the class
            is_whole = len(defined) == 1 and len(functions) == len({f.file for f in functions}) <= 2
        if is_whole:
            self._play(defined)
        elif functions:
            last = (defined or functions)[-1]
            reason = f"has {what} again" if defined else f"declares {what} whose body is not here"
            self._doubt(EVERYTHING, f"{last.file}:{last.line}", reason)

    def _play(self, functions: Sequence[Function]) -> None:
        """Each function has locals of its own."""
        callers = {name: self._pointers.pop(name) for name in self._locals()}
        for function in functions:
            for effect in function.effects or ():
                self._apply(effect, function.file)
            for name in self._locals():
                del self._pointers[name]
        self._pointers |= callers

    def _locals(self) -> list[str]:
        return [name for name in self._pointers if name.startswith(LOCAL)]

    def _note(self, path: str, literal: str | None, place: str, reason: str = "") -> None:
        spelt = stored_name(path)
        found = Outcome(spelt.lower(), literal, place, reason, self._owner, self._hook, spelt)
        self.outcomes.append(found)
        self._pointers.pop(path, None)

    def _doubt(self, path: str, place: str, reason: str) -> None:
        self._note(path.rstrip("."), None, place, reason)
        if path == EVERYTHING:
            self._pointers = {n: c for n, c in self._pointers.items() if n.endswith("()")}

    def _set(self, through: str, path: str, literal: str | None, place: str, reason: str) -> None:
        """`reason` is for a literal that is None."""
        component = self._component(through)
        declared = self.properties.get(stored_name(head := path.partition(".")[0]).lower())
        if component == ANY_POINTER or through in self._nullable:
            literal, reason = None, "sets it through a pointer" if literal else reason
        elif not through and literal and declared and declared[0].name != head:
            literal, reason = None, "sets another variable of that name"
        if through:
            path = f"{component}.{path}"
        if literal:
            self._note(path, literal, place)
        else:
            self._doubt(path, place, reason)

    def _apply(self, effect: Effect, file: str) -> None:
        place, path, through = f"{file}:{effect.line}", effect.path, effect.through
        parents = (each.parent for each in self._classes if each.name == self._owner)
        if path[:1] in ("A", "U") and effect.action in ("set", "change") and path[1:] in parents:
            if effect.text != "{}":
                self._doubt(EVERYTHING, place, "gives its parent other arguments")
        elif effect.action == "set":
            self._set(through, path, effect.text, place, "")
        elif effect.action == "change":
            self._set(through, path, None, place, effect.text)
        elif effect.action == "make":
            self._make(effect, place)
        elif effect.action == "point":
            self._point(through, effect.text, path)
        elif effect.action == "replace":
            made = self.components.get(path.lower())
            is_engines = not made or made.is_replacement
            self.components[path.lower()] = Component(path, effect.text, place, is_engines)
        elif effect.action == "call":
            self._call(effect, place)
        else:
            self._pass(effect, place)

    def _make(self, effect: Effect, place: str) -> None:
        path, pointer = effect.path, effect.through
        self._pointers.pop(pointer, None)
        self._nullable.discard(pointer)
        if pointer and not pointer.startswith(LOCAL):
            self._doubt(pointer, place, "points it at a component")
        if path:
            self._pointers[pointer] = path
            self.components[path.lower()] = Component(path, effect.text, place, False)
            self._note(f"{path}.", "{}", place)

    def _point(self, pointer: str, source: str, tried: str) -> None:
        if (component := self._component(source)) != ANY_POINTER:
            may_fail = source in self._nullable or tried not in ("", *self._lineage(component))
            self._pointers[pointer] = component
            (self._nullable.add if may_fail else self._nullable.discard)(pointer)

    def _component(self, pointer: str) -> str:
        """Return the component behind a pointer. No pointer means this very object."""
        if pointer.removesuffix("()") in self._methods and pointer.endswith("()"):
            return ANY_POINTER
        member = self._getters.get(pointer, pointer)
        return pointer and (self._pointers.get(member, ANY_POINTER) if member else ANY_POINTER)

    def _lineage(self, component: str) -> list[str]:
        """Return a component's class and its ancestors, after any subclass has replaced it."""
        replaced = (
            effect.text
            for each in self._classes
            for function in each.functions
            for effect in function.effects or ()
            if effect.action == "replace" and effect.path.lower() == component.lower()
        )
        made = self.components.get(component.lower())
        first = made.class_name if made else engine.component_class(self._natives, component)
        names = [next(filter(None, replaced), first or "")]
        while (each := self._code.find_class(names[-1])) and each.parent not in names:
            names.append(each.parent)
        return names[:-1] + engine.lineage(names[-1])

    def _pass(self, effect: Effect, place: str) -> None:
        path = effect.path
        declared = self.properties.get(stored_name(path).lower())
        is_value = declared and type_name(declared[0].type) not in ("reference", "length", "")
        # A helper can get from a component to its owner.
        reach = EVERYTHING if effect.text == "helper" else f"{self._component(path)}."
        self._doubt(path, place, "hands it to a function")
        if not is_value and not _CONSTANT.fullmatch(path):
            self._doubt(reach, place, f"hands {path.removeprefix(LOCAL)} to a function")

    def _call(self, effect: Effect, place: str) -> None:
        method, through, reason = effect.path, effect.through, f"calls {effect.path}"
        component, is_getter = self._component(through), _GETTER.fullmatch(method)
        lineage = self._lineage(component) if through else self._natives
        if through:
            classes = filter(None, map(self._code.find_class, lineage))
            may_be_owner = through == ANY_POINTER and not is_getter
            if may_be_owner or any(method in each.methods for each in classes):
                self._doubt(EVERYTHING, place, reason)
                return
        elif method in self._methods:
            if not self._run_helper(method):
                self._doubt(EVERYTHING, place, reason)
            return
        elif effect.text and self._is_static(effect.text, method):
            return
        is_unseen = component == ANY_POINTER
        if (changes := engine.changes(method, None if is_unseen else lineage)) is None:
            if not is_getter:
                self._set(through, EVERYTHING, None, place, reason)
            return
        given = iter(effect.arguments if _is_kept(method, effect.arguments) else ())
        for word in changes:
            names, _, fixed = word.removeprefix("?").partition("=")
            literal = None if word.startswith("?") else fixed if fixed else next(given, None)
            for name in names.split("+"):
                self._set(through, name, literal if effect.arguments else None, place, reason)

    def _run_helper(self, method: str) -> bool:
        """Note what a method may change. Return False if we lack any body that it may mean."""
        owners = [each for each in self._classes if method in each.methods]
        bodies = [function for function in owners[0].functions if function.name == method]
        bodies = [function for function in bodies if function.effects is not None]
        is_whole = len(bodies) == self._methods.count(method) and len(owners) == 1
        if not is_whole or len(self._helpers_run) > _MOST_HELPERS:
            return False
        if method not in self._helpers_run:
            is_first = not self._helpers_run
            self._helpers_run.append(method)
            self._play(bodies)
            if is_first:
                self._helpers_run.clear()
        return True

    def _is_static(self, scope: str, function: str) -> bool:
        """Tell whether `scope::function` is not our method, and so has only its arguments."""
        if scope in ("Super", "ThisClass") or scope.startswith("A") or engine.changes(function):
            return False
        if not scope.startswith("U"):
            return scope not in {name for c in self._classes for name in (c.name, c.parent)}
        other = self._code.find_class(class_name(scope))
        return scope.endswith(("Library", "Statics")) or bool(other and other not in self._classes)

    def set_by(self, path: str) -> str:
        """Return the nearest class that sets a property, or may."""
        owners = {outcome.owner for outcome in self.history(path)}
        return next((each.name for each in self._classes if each.name in owners), "")

    def history(self, path: str) -> Iterator[Outcome]:
        """Yield what happens to a property, given in lower case, with the last first."""
        head, _, rest = path.partition(".")
        is_inside = (bool(rest) and head not in self.properties) or head in self.components
        steps = path.split(".")
        tails = [".".join(steps[n:]) for n in range(len(steps))]
        for each in reversed(self.outcomes):
            if each.path.endswith("."):  # a new component, which nothing before can have changed
                if rest and each.path == f"{head}.":
                    return
            elif each.path.startswith(ANY_POINTER):
                # The pointer may be to a component, to a struct, or to this very object.
                inner = each.path[2:]
                if any(_overlap(inner, tail) for tail in tails) if inner else is_inside:
                    yield each._replace(path=ANY_POINTER)
            elif _overlap(each.path, path):
                yield each


def stored_name(name: str) -> str:
    """`Foo_DEPRECATED` is stored as `Foo`."""
    return _DEPRECATED.sub("", name)


def _is_kept(method: str, arguments: Sequence[str]) -> bool:
    """Tell whether a setter keeps its arguments, and does not turn them into other numbers."""
    if arguments and method.endswith("CapsuleSize"):
        sizes = numbers_of(f"{{{','.join(arguments[:2])}}}")
        return bool(sizes and 0 <= sizes[0] <= sizes[-1])
    if arguments and method.startswith("SetRelative") and method.endswith("Rotation"):
        angles = numbers_of(arguments[min("And" in method, len(arguments) - 1)])
        return bool(angles and abs(angles[0]) < 90 and max(map(abs, angles)) < 180)
    return True


def _overlap(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return not shorter or shorter == longer or longer.startswith((f"{shorter}.", f"{shorter}["))
