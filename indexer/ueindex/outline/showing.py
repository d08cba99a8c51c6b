"""`show`: one file's outline, with what the project around it adds."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import ueparse
from ueindex.blueprints.graph_names import graph_named
from ueindex.classes.names import bare_path
from ueindex.errors import QueryError, UeindexError, suggestion
from ueindex.formats import printable, to_json
from ueindex.outline.assets import outline_of
from ueindex.outline.enum_names import EnumNames
from ueindex.outline.lines import Line
from ueindex.outline.objects import Objects
from ueindex.outline.reading import file_named, objects_of, stated_package
from ueindex.outline.text import as_data, as_text
from ueindex.project import find_project
from ueindex.project.discovery import long_path
from ueindex.project.state import Lacking, State, is_package
from ueindex.user_names import Mask, mounts_of
from ueparse.graphs import Node

if TYPE_CHECKING:
    from ueindex.query.session import Session


def _is_file(asset: str) -> bool:
    """Tools hand over files under any name, but a bare word is an asset's."""
    return os.path.isfile(asset) and not asset.isidentifier()


def names_file(asset: str) -> bool:
    """Outside a project, a file that is missing is reported as such."""
    return _is_file(asset) or (is_package(asset) and not project_around(Path.cwd()))


def project_around(file: Path) -> State | None:
    """A fault in the project must not keep one file from being read."""
    with suppress(UeindexError):
        return State(find_project(file))
    return None


def _indexed_file(session: "Session", asset: str) -> str:
    from ueindex.references.naming import indexed_file, resolve_asset

    number, file = indexed_file(session, resolve_asset(session, asset))
    session.rests_on(f"package_id = {number}")
    return file


def shown_asset(
    state: State, asset: str, ask: "Callable[[Callable[[Session], str]], str]"
) -> "Shown":
    """`ask` answers a question of the index, for a name that needs it."""
    project = state.project
    if _is_file(asset) and not project.commit:
        return Shown(Path(asset), state)
    file = file_named(project, asset) or ask(lambda session: _indexed_file(session, asset))
    if isinstance(source := state.source_of(file), Lacking):
        raise UeindexError(f"{file}: {source.problem}")
    return Shown(source, state, project.package_of(file) or "", project.root / file)


class Shown:
    """One package. A file outside any project lacks only external actors and enums' names."""

    def __init__(
        self,
        file: Path,
        state: State | None = None,
        package: str = "",
        known_as: Path | None = None,
    ) -> None:
        """`known_as` is the user's name for a file that was unpacked."""
        self._state, self.notices = state, list[str]()
        project = self._project = state.project if state else None
        if project and not package:
            package = project.package_of(project.file_of(file.resolve())) or ""
        try:
            self._file = ueparse.read(long_path(file.absolute()))
            self._package = package or stated_package(self._file)
            self.objects = self.fresh_objects()
            self.root = outline_of(self.objects, list(self._outside()))
        except ueparse.AssetError as error:
            raise UeindexError(f"{known_as or file}: {error.explanation}") from None
        self.root.children += [Line(f"<{printable(text)}>") for text in self.notices]
        for asset in self._file.assets[:1]:
            if destination := asset.tags.get("DestinationObject"):
                self.root.text += f" -> {printable(bare_path(destination))}"
        if state:
            enums = EnumNames(state, self._file.package)
            for line in self.root.walk():
                line.text, line.values = enums.put_in(line.text), enums.put_in(line.values)

    def fresh_objects(self) -> Objects:
        return objects_of(self._file.package, self._package)

    def _outside(self) -> Iterator[Objects]:
        if not any(each.class_name == "World" for each in self.objects.assets):
            return
        _, mount, inner = f"{self.objects.package}//".split("/", 2)
        mounts = [
            m for m in (self._project.mounts if self._project else ()) if m.name == f"/{mount}"
        ]
        if not mounts and any(each.get("bUseExternalActors") for each in self.objects.all):
            self.notices.append("Its external actors are left out, since it lies in no project")
        if not (state := self._state):
            return
        project, kinds = state.project, ("__ExternalActors__", "__ExternalObjects__")
        folders = [project.root / each.prefix / kind / inner for each in mounts for kind in kinds]
        paths = (path for folder in folders for path in project.files.find(folder, "*/*/*.uasset"))
        sources, problems = list[tuple[str, str]](), list[tuple[str, str]]()
        for path in sorted(paths, key=str):
            source = state.source_of(project.file_of(path)) if state.replaced else path
            if isinstance(source, Lacking):
                problems.append((path.name, source.problem))
            else:
                sources.append((path.name, long_path(source)))
        read = ueparse.read_each([source for _, source in sources])
        for (name, _), (batch, position) in zip(sources, read, strict=True):
            try:
                yield objects_of(batch.package(position))
            except ueparse.AssetError as error:
                problems.append((name, error.explanation))
        self.notices += (
            f"The external file {name} cannot be read: {why}" for name, why in problems
        )

    def _part(self, graph: str | None) -> Line:
        if graph is None:
            return self.root
        name = self.objects.package or self.root.name
        if graphs := [each for blueprint in self.objects.blueprints for each in blueprint.graphs]:
            found = [self.objects.line_of(self.objects.at(graph_named(name, graphs, graph).path))]
        else:
            lines = [line for line in self.root.walk() if line.aspect == "graph"]
            found = [line for line in lines if line.name.lower() == graph.strip().lower()]
            if not found:
                hint = suggestion(graph, (line.name for line in lines))
                raise QueryError(
                    f"{name} has no graph named {graph}.{hint or ' Leave out --graph.'}"
                )
        return _only(found)

    def text_of(self, nodes: Iterable[Node]) -> str:
        lines = (self.objects.line_of(self.objects.by_number[node.export]) for node in nodes)
        return as_text(_only(lines)).lstrip("\n")

    def written(self, graph: str | None, whole: bool, kind: str, keep_user_names: bool) -> str:
        if kind not in ("text", "json"):
            raise QueryError(f"There is no format named {kind}. Use text or json.")
        part = self._part(graph)
        shown = as_text(part, whole).lstrip("\n") if kind == "text" else as_data(part, whole)
        if not keep_user_names:
            targets = (each.target for each in self._file.dependencies)
            mask = Mask(mounts_of([self._package, *targets]))
            shown = (
                "\n".join(map(mask.text, shown.split("\n")))
                if isinstance(shown, str)
                else mask.value(shown)
            )
        return shown if isinstance(shown, str) else to_json(shown, indent=2) + "\n"


def _only(lines: Iterable[Line | None]) -> Line:
    return Line(
        "", children=[replace(line, is_minor=False) for line in dict.fromkeys(lines) if line]
    )
