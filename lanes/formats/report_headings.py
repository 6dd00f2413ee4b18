"""Recognises the lines of a report that could be headings, one line at a time."""

import re
from dataclasses import dataclass
from enum import IntEnum

from lanes.formats.text import LIST_MARKER, indent_of, without_marker

PROSE = "prose"
# Runners print this word too, so it names the suite only where nothing else does.
TESTS = "tests"

_TITLES = {
    "status": r"(?:final |lane )?status",
    "commit": r"(?:final |head )?commit(?: sha| hash| id)?",
    "files": r"(?:changed |modified )?files(?: changed| modified| touched)?",
    "suite": r"(?:full )?(?:test )?suite(?: results?| output| summary)?",
    TESTS: r"tests|testing|test (?:results?|output|summary|run)",
    "regression tests": r"regression(?:s| tests?)?",
    "counts": r"counts?",
    "tried": r"(?:what (?:i|was) |things )?tried",
    "notes": r"notes",
    PROSE: r"summary|overview|changes|what changed|details|next steps|follow ups?|risks|caveats",
}
_TITLE = re.compile("|".join(f"({title})" for title in _TITLES.values()))
_HASHES = re.compile(r"#{1,6}(?:[ \t]+|(?=[A-Z]))")
_HTML = re.compile(r"<h([1-6])>(.{1,80})</h\1>", re.I)
# Short rules only, since runners print long ones around their own titles.
_BANNER = re.compile(r"(={2,5}|-{2,5}) ?([^=-]{1,80}?) ?\1")
_BOLD = re.compile(r"(\*\*|__)(.{1,80}?)\1(.*)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_SEPARATOR = re.compile(r":(?!:)|：| [-–—] |\t|  ")
_CAPITALS = re.compile(r"([A-Z]+(?: TESTS?| CHANGED| SUITE)?) (.+)")
_MAX_TITLE = 80


class Style(IntEnum):
    """From the most easily mistaken for content to the least."""

    BARE = 0
    BULLETED = 1
    LABEL = 2
    BOLD = 3
    UNDERLINED = 4
    HASH = 5
    HASHES = 6


@dataclass(frozen=True)
class Heading:
    name: str | None
    title: str
    value: str
    style: Style
    level: int = 0
    underlined: bool = False


def read_heading(line: str, next_line: str) -> Heading | None:
    """A possible heading. Its name is None when it has the form of one but an unknown title."""
    if not line or indent_of(line) > 3:
        return None
    text, style, level = line.strip(), Style.LABEL, 0
    if html := _HTML.fullmatch(text):
        text = f"{'#' * int(html[1])} {html[2]}"
    elif (banner := _BANNER.fullmatch(text)) and _section_name(banner[2]):
        text = f"**{banner[2]}**"
    if hashes := _HASHES.match(text):
        level = hashes[0].count("#")
        text, style = text[hashes.end() :].rstrip("# "), Style.HASHES if level > 1 else Style.HASH
    if marker := LIST_MARKER.match(text):
        if not level and not text[0].isdigit():
            style = Style.BULLETED
        text = text[marker.end() :]
    if bold := _BOLD.fullmatch(text):
        title, value, _ = _split(without_marker(bold[2]))
        value = f"{value} {bold[3].strip().removeprefix(':').removeprefix('—').strip()}".strip()
        style, separated = max(style, Style.BOLD), True
    else:
        title, value, separated = _split(text)
    underlined = not (level or separated) and bool(_UNDERLINE.fullmatch(next_line.strip()))
    if underlined:
        style = Style.UNDERLINED
    elif not separated and style <= Style.LABEL:
        if style is Style.BULLETED:
            return None
        style = Style.BARE
    name = _section_name(title)
    if name is None and style < Style.BOLD:
        return None
    return Heading(name, title, value, style, level, underlined)


def _split(text: str) -> tuple[str, str, bool]:
    """Title, value, and whether anything marks the first as a label."""
    capitals = _CAPITALS.fullmatch(text)
    separator = _SEPARATOR.search(text, 0, _MAX_TITLE)
    if separator and (not capitals or _section_name(text[: separator.start()])):
        return text[: separator.start()], text[separator.end() :].strip(), True
    if capitals and not _section_name(text) and _section_name(capitals[1]):
        return capitals[1], capitals[2].strip(), True
    return text, "", False


def _section_name(title: str) -> str | None:
    if len(title) > _MAX_TITLE:
        return None
    # A remark, emphasis or an emoji may decorate a title; a path's dots and slashes may not.
    words = re.sub(r"\([^()]*\)|[^\w\s./=-]", "", title.lower())
    known = _TITLE.fullmatch(" ".join(re.sub(r"[_-]", " ", words).split()))
    return list(_TITLES)[known.lastindex - 1] if known and known.lastindex else None
