"""What a project's config and C++ say of gameplay tags."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from ueindex.project import Project
from ueindex.project.ini import Setting, read_settings
from ueindex.project.modules import without_dead_code
from ueindex.references.searchable import tag_settings
from ueindex.references.source import source_code

TAG_LITERAL: Final = re.compile(r'\bTagName="?([^"(),\s][^"(),]*)')
"""This matches a tag as a pin or a line of config holds it."""
_LIST: Final = "/script/gameplaytags.gameplaytagslist"
_RESTRICTED_LIST: Final = "/script/gameplaytags.restrictedgameplaytagslist"
_DECLARING: Final = (
    *("gameplaytaglist", "restrictedgameplaytaglist", "gameplaytagtablelist"),
    "gameplaytagredirects",
)
_ADDS_FOLDER: Final = "AddTagIniSearchPath"
_WRAPPED: Final = r"""(?: (?:FName|FString|TEXT|TEXTVIEW|ANSITEXTVIEW) \s* [({] \s* )*
                      L? "(?P<tag>[^"\n]+)" """
_VARIABLE: Final = r"[\w:.>-]+ \s* , \s*"
_DEFINITION: Final = re.compile(
    rf"""\b (?: UE_DEFINE_GAMEPLAY_TAG\w* \s* \( \s* {_VARIABLE}
              | AddNativeGameplayTag \s* \( \s*
              | FNativeGameplayTag \s+ [\w:]+ \s* [({{] \s* (?:{_VARIABLE}){{2}}
              | (?P<helper> Add\w*Tag \s* \( \s* {_VARIABLE}) ) {_WRAPPED}""",
    re.VERBOSE,
)
_DOTTED: Final = re.compile(r'"(\w+(?:\.\w+)+)"')
_REQUEST: Final = re.compile(rf"\b RequestGameplayTag \s* \( \s* {_WRAPPED}", re.VERBOSE)


class TagDeclarations:
    """Each list pairs a tag, or a table's path, with a place such as `Config/Tags/Combat.ini:4`."""

    def __init__(self, project: Project) -> None:
        self.in_config: list[tuple[str, str]] = []
        self.in_code: list[tuple[str, str]] = []
        self.in_doubt: list[tuple[str, str]] = []
        """The engine reads these tags' file only if the C++ adds its folder, as it may."""
        self.tables: list[tuple[str, str]] = []
        self.uses: list[tuple[str, str]] = []
        self.requests: list[tuple[str, str]] = []
        """The uses in C++."""
        self.possible_uses: list[str] = []
        """Dotted names in config and C++, in lower case. One that is a declared tag is its use."""
        self.redirects: dict[str, str] = {}
        self._project = project = project.without_disabled_plugins()
        self._adders: dict[str, str] = {}
        """The code of each file that has the engine read another folder of tags."""
        for file, code in source_code(project, ("GameplayTag", "GAMEPLAY_TAG", _ADDS_FOLDER)):
            self._read_code(file, without_dead_code(code))
        settings = list(tag_settings(project))
        for setting in settings:
            self._declare(setting)
        names = (each.member("RestrictedConfigName") for each in settings)
        restricted = {name.lower().removesuffix(".ini") for name in names}
        for setting in read_settings(project):
            file = setting.place.rpartition(":")[0]
            is_restricted = setting.section == _RESTRICTED_LIST
            if setting.section == _LIST or (
                is_restricted and Path(file.lower()).stem in restricted
            ):
                if self._is_read(file):
                    self._declare(setting)
                elif self._adders and setting.key.endswith("gameplaytaglist"):
                    self.in_doubt.append((setting.member("Tag"), setting.place))
            elif setting.key not in _DECLARING and setting.section != "gameplaytags":
                bare = setting.value.strip('"')
                self.uses += ((tag, setting.place) for tag in TAG_LITERAL.findall(setting.value))
                self.possible_uses += (
                    _DOTTED.findall(f'"{bare.lower()}"') if "(" not in bare else ()
                )
        imports = [each.value.lower() for each in settings if each.key == "importtagsfromconfig"]
        if imports[-1:] == ["false"]:
            self.in_config, self.in_doubt = [], []

    def _read_code(self, file: str, code: str) -> None:
        rest = _REQUEST.sub("", _DEFINITION.sub("", code))
        self.possible_uses += _DOTTED.findall(rest.lower())
        # Many projects wrap the engine's call in an AddTag of their own.
        has_helper = "AddNativeGameplayTag" in code
        for found, place in _located(_DEFINITION, file, code):
            if has_helper or not found["helper"]:
                self.in_code.append((found["tag"], place))
        self.requests += ((found["tag"], place) for found, place in _located(_REQUEST, file, code))
        if _ADDS_FOLDER in code:
            self._adders[file] = code

    def _is_read(self, file: str) -> bool:
        """Tell whether the engine reads the lists of tags in an `.ini` file."""
        project = self._project
        for plugin in project.plugins:
            home = f"{project.file_of(plugin.folder)}/".removeprefix("./")
            if file.lower().startswith(f"{home.lower()}config/tags/"):
                is_feature = "BuiltInInitialFeatureState" in plugin.descriptor
                return (
                    is_feature
                    or "/gamefeatures/" in f"/{home.lower()}"
                    or any(
                        name.startswith(home) or f'"{plugin.name}"' in code
                        for name, code in self._adders.items()
                    )
                )
        return file.lower().startswith("config/tags/")

    def _declare(self, setting: Setting) -> None:
        bare = setting.value.strip('"')
        own = (
            "restrictedgameplaytaglist"
            if setting.section == _RESTRICTED_LIST
            else "gameplaytaglist"
        )
        if setting.key == own:
            self.in_config.append((setting.member("Tag"), setting.place))
        elif setting.key == setting.section == "gameplaytags":  # through 4.14
            self.in_config.append((bare, setting.place))
        elif setting.key == "gameplaytagtablelist" and setting.section != _LIST:
            self.tables += ((path, setting.place) for path in re.findall(r"/[^.'\"]+", bare)[-1:])
        elif setting.key == "gameplaytagredirects":
            self.redirects[setting.member("OldTagName")] = setting.member("NewTagName")


def _located(pattern: re.Pattern[str], file: str, code: str) -> Iterator[tuple[re.Match[str], str]]:
    line, counted = 1, 0
    for found in pattern.finditer(code):
        line, counted = line + code.count("\n", counted, found.start()), found.start()
        yield found, f"{file}:{line}"
