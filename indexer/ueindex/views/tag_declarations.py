"""What a project's config and C++ say of gameplay tags."""

import re
from collections.abc import Iterator
from typing import Final

from ueindex.project import Project
from ueindex.project.ini import Setting, read_settings
from ueindex.references.source import source_code

TAG_LITERAL: Final = re.compile(r'\bTagName="?([^"(),\s][^"(),]*)')
"""As a pin or a line of config holds a tag."""
_LISTS: Final = ("gameplaytaglist", "restrictedgameplaytaglist")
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
        self.tables: list[tuple[str, str]] = []
        self.uses: list[tuple[str, str]] = []
        self.possible_uses: list[str] = []
        """Dotted names in config and C++, in lower case. One that is a declared tag is its use."""
        self.redirects: dict[str, str] = {}
        project = project.without_disabled_plugins()
        settings = list(read_settings(project))
        for setting in settings:
            self._read_setting(setting)
        imports = [each.value.lower() for each in settings if each.key == "importtagsfromconfig"]
        if imports and set(imports) == {"false"}:
            self.in_config = []
        for file, code in source_code(project, ("GameplayTag", "GAMEPLAY_TAG")):
            rest = _REQUEST.sub("", _DEFINITION.sub("", code))
            self.possible_uses += _DOTTED.findall(rest.lower())
            # Many projects wrap the engine's call in an AddTag of their own.
            has_helper = "AddNativeGameplayTag" in code
            for found, place in _located(_DEFINITION, file, code):
                if has_helper or not found["helper"]:
                    self.in_code.append((found["tag"], place))
            self.uses += ((found["tag"], place) for found, place in _located(_REQUEST, file, code))

    def _read_setting(self, setting: Setting) -> None:
        bare = setting.value.strip('"')
        if setting.key in _LISTS:
            self.in_config.append((setting.member("Tag"), setting.place))
        elif setting.key == "gameplaytags" and setting.section == "gameplaytags":  # through 4.14
            self.in_config.append((bare, setting.place))
        elif setting.key == "gameplaytagtablelist":
            self.tables += ((path, setting.place) for path in re.findall(r"/[^.'\"]+", bare)[-1:])
        elif setting.key == "gameplaytagredirects":
            self.redirects[setting.member("OldTagName")] = setting.member("NewTagName")
        else:
            self.uses += ((tag, setting.place) for tag in TAG_LITERAL.findall(setting.value))
            self.possible_uses += _DOTTED.findall(f'"{bare.lower()}"') if "(" not in bare else ()


def _located(pattern: re.Pattern[str], file: str, code: str) -> Iterator[tuple[re.Match[str], str]]:
    line, counted = 1, 0
    for found in pattern.finditer(code):
        line, counted = line + code.count("\n", counted, found.start()), found.start()
        yield found, f"{file}:{line}"
