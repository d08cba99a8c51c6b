"""`ueindex.toml`. Each feature declares the type of its own section, and asks for it here."""

import re
from pathlib import Path
from typing import Any, Final, TypeVar

from ueindex.errors import ConfigError, Place, suggestion
from ueindex.files import read_text

CONFIG_NAME: Final = "ueindex.toml"
SECTIONS: Final = (
    *("mounts", "tags", "classes", "defaults", "references", "effects"),
    *("check", "rule", "exception"),
)

T = TypeVar("T")


class Config:
    """One TOML file. A missing one is empty."""

    def __init__(self, file: Path, text: str = "") -> None:
        self.file, self._lines = file, text.splitlines()
        self._sections: dict[str, Any] = {}
        for key, value in (_parse(file, text) if text else {}).items():
            if key.lower() not in SECTIONS or key.lower() in self._sections:
                raise self.error((key,), f"Unknown section '{key}'.{suggestion(key, SECTIONS)}")
            self._sections[key.lower()] = value

    @classmethod
    def load(cls, file: Path) -> "Config":
        return cls(file, read_text(file))

    def section(self, name: str, kind: type[T], default: T) -> T:
        """Check a section and convert it to `kind`, which is any type that msgspec knows."""
        if name not in self._sections:
            return default
        from ueindex.project.validation import convert

        return convert(self._sections[name], kind, (name,), self.error)

    def error(self, place: Place, message: str) -> ConfigError:
        return ConfigError(f"{self.file}:{self.line_of(place)}: {message}")

    def line_of(self, place: Place) -> int:
        """tomllib keeps no positions, so look for each key after the one before it."""
        line, pattern = 0, ""
        for part in place:
            if isinstance(part, str):
                pattern = rf"""(^|[\[{{,.])\s*["']?{re.escape(part)}["']?\s*[\]=.]"""
                matches = self._matching(pattern, line)[:1]
            else:
                matches = self._matching(rf"^\s*\[{pattern}", line)[part : part + 1]
            line = matches[0] if matches else line
        return line + 1

    def _matching(self, pattern: str, start: int) -> list[int]:
        lines = enumerate(self._lines[start:], start)
        return [n for n, text in lines if re.search(pattern, text.split("#")[0], re.IGNORECASE)]


def _parse(file: Path, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(re.sub("\r\n?", "\n", text))
    except RecursionError:
        raise ConfigError(f"{file}: Its values nest too deeply. Flatten them.") from None
    except tomllib.TOMLDecodeError as error:
        backslash = re.search("'\\\\'|hex value|Unicode scalar", str(error))
        remedy = "Write paths with / or in 'single quotes'" if backslash else "Correct the TOML"
        if odd := re.search("[\u00a0\u200b\u2018\u2019\u201c\u201d]", text):
            remedy += f", and retype any pasted quotes or spaces, such as U+{ord(odd[0]):04X}"
        raise ConfigError(f"{file}: {error}. {remedy}.") from None
