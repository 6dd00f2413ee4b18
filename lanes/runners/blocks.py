"""Cuts a definition out of source text by its indentation, with no parser for the language."""

import re
from collections.abc import Iterable
from itertools import islice

_MAX_LINES = 300
_MAX_CHARACTERS = 20_000
_MAX_DEFINITIONS = 50
_CLOSERS = (")", "]", "}", "`")
_ANNOTATIONS = ("@", "#[")


def blocks_at(matches: Iterable[re.Match[str]]) -> list[tuple[int, str]]:
    """The offset and the text of the definition that starts on the line of each match."""
    return [
        (match.start(), _block_at(match.string, match.start()))
        for match in islice(matches, _MAX_DEFINITIONS)
    ]


def _block_at(text: str, offset: int) -> str:
    start = text.rfind("\n", 0, offset) + 1
    first, *following = text[start : start + _MAX_CHARACTERS].splitlines()[:_MAX_LINES]
    depth = _indent(first)
    lines = [*_annotations(text[max(0, start - _MAX_CHARACTERS) : start], depth), first]
    for line in following:
        continues = _indent(line) == depth and line.lstrip().startswith((*_CLOSERS, "{"))
        if line.strip() and _indent(line) <= depth and not continues:
            break
        lines.append(line)
    return "\n".join(line[min(depth, _indent(line)) :] for line in lines).rstrip()


def _annotations(before: str, depth: int) -> list[str]:
    """The decorators above a definition, which may each run over several lines."""
    lines = before.splitlines()
    start = len(lines)
    for index in reversed(range(len(lines))):
        line = lines[index]
        if _indent(line) == depth and line.lstrip().startswith(_ANNOTATIONS):
            start = index
        elif not line.strip() or (_indent(line) <= depth and line.strip()[0] not in ")]"):
            break
    return lines[start:]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
