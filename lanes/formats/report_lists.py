"""Tells the entries of a report's list sections from the remarks around them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lanes.formats.report_sections import Section
from lanes.formats.text import RULE, indent_of, says_nothing, without_marker

_PROMPT = re.compile(
    r"(?:[~/]\S{0,200} ?|bash-[\d.]+)?[$%>❯➜](?:\s|$)"
    r"|[A-Z]:\\[^>]{0,200}>|(?:\(\S{1,40}\) )?(?:\S{1,60}@.{1,200}?[$#%]|PS .{1,200}?>)(?:\s|$)"
)
_GIT_COMMAND = re.compile(
    r"(?:.{1,200}[$#%>❯➜] )?`?git (?:--no-pager |-[cC] \S{1,200} )?"
    r"(?:diff|log|show|rev-parse|status)(?:[ `]|$)"
)
_EXPLAINS_NONE = re.compile(
    r"[_*(]*(?:(?i:none|n/a|not applicable)[_*]*"
    r"(?:[.,:;] | [-–—(]| (?:needed|added|claimed|required|as|since|because|for)\b)"
    r"|No (?:new |regression ){0,2}(?:tests?|counts?)\b(?!\S*\.\w))"
)
_TICK = re.compile(r"^[✅✓✔☑🆕]\ufe0f? +")
_SUBHEADING = re.compile(r"#+ .*|\*\*[A-Z][a-z ]*(?: \(\d+\))?\*\*|.*:\**")
_CHANGE_WORD = re.compile(r"\d+|[AMDR]|(?i:new|added|modified|changed|updated|deleted|renamed)")


class Entry(NamedTuple):
    # Less its bullet.
    text: str
    fenced: bool
    listed: bool
    # The list item that this one is nested in.
    parent: str
    # The sentence or subheading that last came before it.
    lead: str


def is_command(text: str) -> bool:
    """Whether this is the prompt line that was copied along with a command's output."""
    return bool(_PROMPT.match(text) or _GIT_COMMAND.match(text))


def entries(section: Section, asides: list[str]) -> Iterator[Entry]:
    """The lines of a list section. Sentences and subheadings around them go to `asides`."""
    has_block = any(line.fenced for line in section.lines)
    item, depth, lead = "", 0, ""
    for line, fenced in _without_table_heads(section):
        text = without_marker(line)
        listed, nested = text != line.strip(), bool(item) and indent_of(line) > depth
        text = _TICK.sub("", text)
        if not text or RULE.fullmatch(text) or is_command(text) or says_nothing(text):
            continue
        is_prose = not (fenced or listed) and re.search(r"[^,] ", text)
        runs_on = is_prose and (has_block or nested) and not text.startswith("|")
        if runs_on or _EXPLAINS_NONE.match(text) or _SUBHEADING.fullmatch(text):
            asides.append(line.strip())
            item, lead = item if nested else "", text
            continue
        yield Entry(text, fenced, listed, item if nested else "", lead)
        if not nested:
            item, depth = text if listed else "", indent_of(line)


def first_cell(text: str) -> str:
    """What a table's row is about: its first cell that is no row number or kind of change."""
    if not text.startswith("|"):
        return text
    cells = (cell.strip() for cell in text.split("|"))
    return next((cell for cell in cells if cell and not _CHANGE_WORD.fullmatch(cell)), "")


def _without_table_heads(section: Section) -> Iterator[tuple[str, bool]]:
    is_rule = ["|" in text and not text.strip("|-: ") for text, _ in section.lines]
    return (line for at, line in enumerate(section.lines) if not any(is_rule[at : at + 2]))
