"""Rules, written as they would be in a config."""

import json
import re

import msgspec

from ueindex.rules.config.settings import Rule


def as_toml(rule: Rule) -> str:
    pairs = msgspec.to_builtins(rule).items()
    return "[[rule]]\n" + "".join(f"{name} = {_value(value)}\n" for name, value in pairs)


def comment(text: str) -> str:
    return "# " + re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", text) + "\n"


def _value(value: object) -> str:
    if isinstance(value, str) and "\n" in value and not re.search(r'"""|[^\n -~]|\\|"$', value):
        return f'"""\n{value}"""'
    # JSON's strings, lists and booleans are TOML's too, but for these characters.
    text = json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return re.sub(r"[\ud800-\udfff]", "?", text)
