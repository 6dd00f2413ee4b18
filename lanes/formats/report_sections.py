"""Divides a report into sections, telling its headings from pasted output that resembles them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from lanes.formats.report_headings import PROSE, TESTS, Heading, Style, read_heading
from lanes.formats.text import (
    RULE,
    dedent,
    document_lines,
    fenced_lines,
    is_fence,
    without_outer_fence,
)

_REQUIRED = {"commit", "files", "suite"}
_HOLD_OUTPUT = ("suite", "tried", "notes")
_MAX_FENCE_INDENT = 12


class Line(NamedTuple):
    text: str
    fenced: bool = False


@dataclass
class Section:
    name: str
    heading: Heading | None = None
    source: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    has_content: bool = False

    def add(self, text: str, fenced: bool) -> None:
        if not is_fence(text):
            self.lines.append(Line(text, fenced))
            self.has_content = self.has_content or bool(text)

    @property
    def text(self) -> str:
        lines = [line.text for line in self.lines]
        while lines and (not lines[-1] or RULE.fullmatch(lines[-1])):
            lines.pop()
        return "\n".join(dedent(lines)).strip("\n")


def split_sections(text: str) -> list[Section]:
    lines = document_lines(text)
    sections = _split(lines)
    names = _names(sections)
    fence_comes_first = any(map(is_fence, sections[0].source))
    if names & _REQUIRED and not fence_comes_first:
        return sections
    # The report may sit in a code block, whose fences pair up wrongly with any inside it.
    inside, afterword = without_outer_fence(lines)
    unwrapped = _split(inside)
    found = _names(unwrapped)
    if len(found) > len(names) and (fence_comes_first or len(found & _REQUIRED) > 1):
        return [*unwrapped, Section(PROSE, source=afterword)]
    return sections


def _names(sections: list[Section]) -> set[str]:
    return {section.name for section in sections} - {PROSE}


def _split(lines: list[str]) -> list[Section]:
    fenced = fenced_lines(lines, _MAX_FENCE_INDENT)
    headings = [
        None if inside else read_heading(line, next_line)
        for line, next_line, inside in zip(lines, [*lines[1:], ""], fenced, strict=True)
    ]
    clearest: dict[str | None, Style] = {}
    for each in filter(None, headings):
        clearest[each.name] = max(each.style, clearest.get(each.name, Style.BARE))

    sections = [Section(PROSE)]
    underline = -1
    for number, (line, heading) in enumerate(zip(lines, headings, strict=True)):
        previous = lines[number - 1] if number else ""
        after_gap = not previous or is_fence(previous)
        if heading and (name := _section_started(heading, sections[-1], after_gap, clearest)):
            sections.append(Section(name, heading))
            if heading.value:
                sections[-1].add(heading.value, fenced=False)
            underline = number + 1 if heading.underlined else -1
        elif number != underline:
            sections[-1].add(line, fenced[number])
        sections[-1].source.append(line)
    return sections


def _section_started(
    heading: Heading, current: Section, after_gap: bool, clearest: dict[str | None, Style]
) -> str | None:
    name, opener = heading.name, current.heading
    if name == TESTS:
        if opener and current.name in ("files", "suite") and heading.level > opener.level > 1:
            return None
        in_output = current.name in _HOLD_OUTPUT and heading.style < Style.BOLD
        if in_output or heading.style is Style.BARE:
            return None
        name = PROSE if "suite" in clearest or current.name == "suite" else "suite"
    if name is None or name == PROSE:
        return PROSE if _ends_section(heading, current, after_gap) else None
    if opener is None or heading.style is Style.HASHES:
        return name
    outranked = heading.style < clearest.get(name, Style.BARE)
    if outranked and heading.style < opener.style:
        return None
    return None if _is_content(heading, opener, current, after_gap) else name


def _is_content(heading: Heading, opener: Heading, current: Section, after_gap: bool) -> bool:
    """Whether a line with a section's name is only part of the section that it stands in."""
    alike = heading.style == opener.style and heading.title.islower() == opener.title.islower()
    set_apart = after_gap and current.has_content and not heading.title.islower()
    if heading.style in (Style.BARE, Style.UNDERLINED) and current.name == "files":
        if heading.style is Style.UNDERLINED:
            return not (alike or set_apart)
        return not (set_apart or (alike and (after_gap or heading.name in _REQUIRED)))
    if current.name in _HOLD_OUTPUT and heading.style is not Style.BOLD:
        if heading.name == "status" and heading.value[:1].isdigit():
            return True
        capitalised_hash = heading.style is Style.HASH and not heading.title.islower()
        return not (alike or set_apart or (capitalised_hash and not heading.value))
    return heading.style is Style.BARE and not (alike or set_apart)


def _ends_section(heading: Heading, current: Section, after_gap: bool) -> bool:
    """Whether a heading that names no claim starts prose, as "## Summary" does."""
    opener = current.heading
    if opener is None or current.name == PROSE:
        return False
    familiar = heading.name is not None
    if heading.style is Style.HASHES:
        return familiar or opener.level < 2 or heading.level <= opener.level
    if not current.has_content or heading.style < opener.style:
        return False
    if current.name in _HOLD_OUTPUT and re.search(r"\d", heading.title + heading.value):
        return False
    if familiar:
        return after_gap or heading.style is not Style.BARE
    if heading.style is Style.BOLD:
        return not re.search(r"[./_]", heading.title) and (after_gap or bool(heading.value))
    # What is left is `# text` or underlined text, and runners print both.
    if current.name in _HOLD_OUTPUT and not _follows_code_block(current):
        return False
    return after_gap and heading.title[:1].isupper()


def _follows_code_block(section: Section) -> bool:
    return any(line.fenced for line in section.lines[-3:])
