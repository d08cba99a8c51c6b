"""The display names of the editor's enums, read from their files with no index."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Final

import ueparse
from ueindex.formats import printable
from ueindex.outline.lines import Code, Elsewhere, Minor
from ueindex.outline.reading import file_named
from ueindex.project.state import State
from ueparse.properties import property_trees

_STORED_VALUE: Final = re.compile(r"([\w-]+)::(NewEnumerator\d+)")
_MAY_NAME_ENUMS: Final = ("UserDefinedEnum", "UserDefinedStruct", "BlueprintGeneratedClass")


class EnumNames:
    def __init__(self, state: State, package: ueparse.Package) -> None:
        self._state, self._package = state, package
        self._labels: dict[str, Any] = {}

    @cached_property
    def _enums(self) -> dict[str, Path]:
        """Return the editor's enums that it imports, or that its structs and parents do."""
        found, pending, seen = dict[str, Path](), [self._package], set[str]()
        for package in pending:
            for place, each in enumerate(package.imports, 1):
                if each.class_name.endswith(_MAY_NAME_ENUMS):
                    path = package.object_path(-place)
                    if path not in seen and (file := self._source_named(path)):
                        seen.add(path)
                        with suppress(ueparse.AssetError):
                            if each.class_name == "UserDefinedEnum":
                                found.setdefault(each.name, file)
                            else:
                                pending.append(ueparse.read(file).package)
        return found

    def _source_named(self, path: str) -> Path | None:
        source = (file := file_named(self._state.project, path)) and self._state.source_of(file)
        return source if isinstance(source, Path) else None

    def _label(self, stored: re.Match[str]) -> str:
        enum = stored[1]
        if enum not in self._labels and enum in self._enums:
            self._labels[enum] = {}
            with suppress(ueparse.AssetError):
                trees = property_trees(ueparse.read(self._enums[enum]).package, "")
                self._labels[enum] = trees.get(enum, {}).get("DisplayNameMap", {})
        label = self._labels.get(enum, {}).get(stored[2])
        return f"{enum}::{printable(label)}" if label and isinstance(label, str) else stored[0]

    def put_in(self, value: Any) -> Any:
        if isinstance(value, str):
            kind = type(value) if isinstance(value, Code | Minor | Elsewhere) else str
            return (
                kind(_STORED_VALUE.sub(self._label, value)) if "::NewEnumerator" in value else value
            )
        if type(value) is dict:
            return {self.put_in(key): self.put_in(each) for key, each in value.items()}
        return list(map(self.put_in, value)) if type(value) is list else value
