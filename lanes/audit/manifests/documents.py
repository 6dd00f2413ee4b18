"""Configuration files as nested dictionaries."""

import configparser
import json
import re
import tomllib
from typing import Any
from xml.etree import ElementTree

UNREADABLE = (ValueError, RecursionError, SyntaxError, configparser.Error, MemoryError)
# Python's own parsers take quadratic time on very deep keys, and on very many bad lines.
MOST_INI_LINES = 5000
DEEP_KEY = re.compile(
    r"""(?:^|[\[{,])[ \t]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){100}""",
    re.M,
)


def document(name: str, text: str) -> Any:
    """Raises one of UNREADABLE."""
    if not text.strip():
        return {}
    if name.endswith(".json"):
        return json.loads(text)
    if name.endswith((".cfg", ".ini")):
        if text.count("\n") > MOST_INI_LINES:
            raise ValueError("too many lines")
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
        return {section: dict(parser[section]) for section in parser}
    if DEEP_KEY.search(text):
        raise ValueError("a key is nested too deeply")
    return tomllib.loads(text)


def xml(text: str) -> ElementTree.Element:
    if "<!ENTITY" in text:
        raise ValueError("entities are not read")
    return ElementTree.fromstring(re.sub(r' xmlns="[^"]*"', "", text.strip() or "<project/>"))


def flattened(tree: Any, prefix: str = "") -> dict[str, Any]:
    """Every value under its dotted key."""
    if not isinstance(tree, dict):
        return {prefix[:-1]: tree}
    return {
        key: value
        for name, branch in tree.items()
        for key, value in flattened(branch, f"{prefix}{name}.").items()
    }
