"""Reads the paths out of a report's Files section."""

import re
from collections.abc import Container

from lanes.formats.report_lists import Entry, entries, first_cell
from lanes.formats.report_sections import Section
from lanes.formats.report_values import UnreadableError
from lanes.formats.text import (
    GIT_QUOTED,
    git_unquoted,
    quoted_items,
    without_escapes,
)

_MAX_LINE = 20_000
_CHANGE_LETTER = re.compile(r"(?:[AMDT]|[RC]\d{3}\t[^\t]+|[\d-]+\t[\d-]+)(?:\t| {2,})")
_CHANGE_LABEL = re.compile(
    r"^(?:[AMD]|R\d*|(?i:new(?: file)?|added|created|modified|changed|updated|edited|deleted"
    r"|removed|renamed|moved):?) +"
)
_RENAME = re.compile(r"`?([^\s`]+)`? (?:→|->|=>|to) `?([^\s`]+\.\w+)`?(?: [-–—(].*)?")
_SHORT_RENAME = re.compile(r"\{[^{}]* => ([^{}]*)\}")
_LINE_NUMBER = re.compile(r":\d+(?:-\d+)?$")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()]+\)")
_CHANGE_REMARK = re.compile(
    r" \((?:new|added|modified|changed|updated|deleted|removed)[^()]*\)$", re.I
)
_EXPLAINED = re.compile(r"(\S+[./]\w+)(?: +[-–—#] |: | +\().*")
_EXTENSION = re.compile(r"\.\w{1,8}$")
_STAT = re.compile(r" \| +(?:\d+(?: [+-]+)?|Bin.*)$")
_TOTAL = re.compile(r"\(?\d+ files?(?: changed.*|\)|$)")


def read_files(section: Section, asides: list[str]) -> tuple[str, ...]:
    paths = []
    for line in entries(section, asides):
        if len(line.text) > _MAX_LINE:
            raise UnreadableError("Files has a line too long for a path. Give one path a line.")
        text = line.text.partition("|")[0].strip() if _STAT.search(line.text) else line.text
        line = line._replace(text=first_cell(text))
        if _is_remark(line):
            asides.append(line.text)
        elif line.text:
            paths += [_unquoted(path) for path in _paths_in(line)]
    return tuple(dict.fromkeys(paths))


def _is_remark(line: Entry) -> bool:
    text = line.text
    if GIT_QUOTED.fullmatch(text):
        return False
    if _TOTAL.fullmatch(text):
        return True
    if " " not in text:
        return False
    if not line.fenced:
        names_no_path = not re.search(r"\S/|\.\w|`", text) and not _CHANGE_LABEL.match(text)
        is_aside = line.parent or text.startswith("(") or len(text.split()) > 3
        describes_a_file = re.match(r"\S+\.\w", line.parent)
        if (
            describes_a_file
            or "`git diff " in text
            or (names_no_path and is_aside and not _EXPLAINED.match(text))
        ):
            return True
    is_item = line.listed or text.startswith("`") or _EXPLAINED.fullmatch(text)
    return not is_item and text.endswith((".", "!")) and not _split_list(text[:-1])


def _paths_in(line: Entry) -> list[str]:
    text = line.text
    if letter := _CHANGE_LETTER.match(text):
        text = text[letter.end() :].strip()
    if GIT_QUOTED.fullmatch(text):
        return [text]
    text = _SHORT_RENAME.sub(r"\1", text).replace("//", "/") if " => " in text else text
    if link := _LINK.match(text):
        text = link[1]
    if bold := re.match(r"\*\*([^*]+)\*\*", text):
        text = bold[1]
    unlabelled = _CHANGE_LABEL.sub("", text)
    if (renamed := _RENAME.fullmatch(unlabelled)) and re.search(r"[→>]|^(?i:renamed|moved)", text):
        return [renamed[1], renamed[2]]
    if items := quoted_items(unlabelled):
        return items
    text = _CHANGE_REMARK.sub("", text).rstrip()
    explained = _EXPLAINED.fullmatch(text)
    # "v1.2 - notes.md" is a name that git prints as it is.
    if explained and (line.listed or not _EXTENSION.search(text)):
        return [explained[1]]
    return (not line.fenced and _split_list(text.removesuffix("."))) or [text]


def _split_list(text: str) -> list[str]:
    """The paths of `a.py, b.py`; nothing if the commas are more likely part of one name."""
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if "," not in text or any(" " in part for part in parts):
        return []
    return parts if parts and (", " in text or _EXTENSION.search(parts[0])) else []


def _unquoted(path: str) -> str:
    # Git quotes any name that holds a backslash, so a bare one is a Windows separator.
    return git_unquoted(path) or without_escapes(path).replace("\\", "/").removeprefix("./")


def paths_meant(entry: str, real: Container[str]) -> list[str]:
    """`a.py b.py` and `M a.py` could each be one name. The real paths tell whether they are."""
    if entry in real:
        return [entry]
    rest = _LINE_NUMBER.sub("", _CHANGE_LABEL.sub("", entry).replace("`", ""))
    readings = ([rest], rest.replace(",", " ").split())
    return next((paths for paths in readings if paths and all(p in real for p in paths)), [entry])
