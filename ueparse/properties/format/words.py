"""The texts that the reader knows, and what a name in a file means to it."""

import re
from functools import lru_cache
from typing import Final

WORDS: Final = [""]
"""A word's index here is its id as a text. The list is complete once `format` is imported."""
_IDS: Final = {"": 0}
_TERMS: Final[dict[str, int]] = {}


def word(text: str) -> int:
    if text not in _IDS:
        _IDS[text] = len(WORDS)
        WORDS.append(text)
    return _IDS[text]


def term(text: str) -> int:
    """Add a word that is recognised among a file's names in any letter case. Return its id."""
    return _TERMS.setdefault(text.lower(), word(text))


EMPTY: Final = word("")
NONE: Final = term("None")

MEMBER_SUFFIX: Final = re.compile(r"_\d+_[0-9A-Fa-f]{32}$")
"""What the editor adds to the name of a Blueprint struct's member."""
SHORTEST_SUFFIX: Final = 35


def member_name(key: str) -> str:
    return MEMBER_SUFFIX.sub("", key) if len(key) > SHORTEST_SUFFIX else key


TERM: Final = 0xFFF
"""The bits of a meaning that hold its term, or 0. The others are traits."""
_TRAITS: Final[list[re.Pattern[str]]] = []
_FIRST_TRAIT: Final = TERM + 1


def _trait(pattern: str) -> int:
    _TRAITS.append(re.compile(pattern, re.DOTALL))
    return _FIRST_TRAIT << len(_TRAITS) - 1


PROPERTY_TYPE: Final = _trait(".*property")
SCRIPT_PACKAGE: Final = _trait("/script/.*")
ENGINE_PACKAGE: Final = _trait("/script/engine")
EDITOR_PACKAGE: Final = _trait("/script/unrealed")
BLUEPRINT: Final = _trait(".*blueprint")
GENERATED_CLASS: Final = _trait(".*generatedclass")
GRAPH: Final = _trait("(?!.*node|rigvmgraph$).*graph")
"""This excludes nodes that link a graph, and the model that a Control Rig keeps beside its own."""
ANIMATION_NODE: Final = _trait(".*animgraphnode_.*")
COMPONENT: Final = _trait(".*component.*")
INSTANCED_MESH: Final = _trait(".*instancedstaticmeshcomponent")
TEMPLATE: Final = _trait(".*_gen_variable")
BUILDER: Final = _trait(".*builder")
DATA_INTERFACE: Final = _trait(".*datainterface.*")
STARTS_WITH_JSON: Final = _trait(".*importdata")
UNTAGGED: Final = _trait("rigvm(link|memorystorage.*)?|righierarchy|interchange.*node")
"""These classes may not start with tags. Only the export tables of newer files say so."""
NO_ACTOR: Final = _trait(
    "actorfolder|objectredirector|levelscriptblueprint|levelactorcontainer"
    "|model|modelcomponent|polys|mapbuilddataregistry"
)
"""Objects of these classes lie in a level but are not actors, and nor are brush builders."""
STRUCT_MEMBER: Final = _trait(".*" + MEMBER_SUFFIX.pattern)
STRUCTURAL: Final = _trait(
    "simpleconstructionscript|inheritablecomponenthandler|componenttemplates?|rootnodes?|records"
    "|(internal)?variablename|childnodes|rowstruct|editordata|variablesdescriptions"
)
"""These properties are read to find a package's components, rows and defaults."""
NO_NAME: Final = _FIRST_TRAIT << len(_TRAITS)
"""No name has this trait. The bits above it are for sets of names that a caller asks for."""

_ENDINGS: Final = ("property", "blueprint", "class", "_variable", "builder", "data", "node")
_SIGNS: Final = re.compile(
    "graph|component|datainterface|^(?:/script/|rig|actorf|objectr|level|model|polys|mapb|simplec"
    "|rootn|records|(?:internal)?variable|childn|rows)"
)
"""Every name with a trait passes this quick test, or has one of the `_ENDINGS`."""


@lru_cache(maxsize=1 << 16)
def meaning_of(name: str) -> int:
    name = name.lower()
    found = _TERMS.get(name, 0)
    if name.endswith(_ENDINGS) or _SIGNS.search(name) or name[-33:-32] == "_":
        found += sum(_FIRST_TRAIT << n for n, trait in enumerate(_TRAITS) if trait.fullmatch(name))
    return found
