"""Divides a brief's lines into labelled fields and the description around them."""

import re
from dataclasses import dataclass, field

from lanes.formats.text import LIST_MARKER, RULE, dedent, fenced_lines, indent_of, without_marker

LABEL_WIDTH = 8

_LABEL = re.compile(
    r"(?P<hashes>#{1,6}[ \t]*(?:\d+[.)][ \t]+)?)?(?P<emphasis>\*{1,3}|_{1,3}|`)?"
    r"(?P<name>task|where|touch|rails|done|report)"
    r"(?P<closing>(?: ?[:：])?(?(emphasis)(?P=emphasis))(?: ?[:：])?)(?P<rest>.*)",
    re.I | re.A,
)
_HEADING = re.compile(r"(#{1,6})[ \t]")
_DEPENDENCY = re.compile(r"[*_]*depends on\b", re.I)


@dataclass
class Field:
    name: str
    first_line: str
    heading_level: int
    listed: bool
    more: list[str] = field(default_factory=list)
    has_more: bool = False

    @property
    def value(self) -> str:
        more = dedent(self.more, at_most=LABEL_WIDTH)
        return "\n".join([self.first_line, *more]).strip()

    def add(self, line: str) -> None:
        self.more.append(line)
        self.has_more = self.has_more or bool(line)

    def continues_with(self, line: str, fenced: bool) -> bool:
        if not line or indent_of(line):
            return True
        after_gap = bool(self.more) and not self.more[-1]
        listed = bool(LIST_MARKER.match(line))
        if not fenced and (_DEPENDENCY.match(without_marker(line)) or RULE.fullmatch(line)):
            return False
        if self.first_line:
            runs_on = [self.first_line, *self.more][-1].endswith(",") and not listed
            return not after_gap and (fenced or runs_on or (listed and not self.listed))
        if fenced:
            return True
        # Prose after a list of paths must not widen the scope, nor vanish with WHERE or REPORT.
        takes_paragraphs = bool(self.heading_level) and self.name in ("task", "rails", "done")
        if heading := _HEADING.match(line):
            return takes_paragraphs and len(heading[1]) > self.heading_level > 1
        if listed:
            return not self.listed
        return takes_paragraphs or not (after_gap and self.has_more)


def split_fields(lines: list[str], loose: bool = False) -> tuple[list[Field], list[str]]:
    """The fields, and the remaining lines. With `loose`, even `task x` is a field."""
    fields: list[Field] = []
    description: list[str] = []
    current: Field | None = None
    for line, fenced in zip(lines, fenced_lines(lines), strict=True):
        found = None if fenced else _read_label(line, loose)
        if found and _starts_field(found, line, current, fields):
            fields.append(current := found)
        elif current and not (current.first_line or current.more) and RULE.fullmatch(line):
            current.heading_level = 2
        elif current and current.continues_with(line, fenced):
            current.add(line)
        else:
            if current and description and description[-1]:
                description.append("")
            current = None
            escaped = not fenced and line.startswith("\\") and _looks_like_label(line)
            description.append(line[1:] if escaped else line)
    return fields, description


def escape_labels(description: str) -> str:
    """Put a backslash before each line that would otherwise be read back as a field."""
    lines = description.split("\n")
    return "\n".join(
        f"\\{line}" if not fenced and _looks_like_label(line) else line
        for line, fenced in zip(lines, fenced_lines(lines), strict=True)
    )


def _looks_like_label(line: str) -> bool:
    return _read_label(line.lstrip("\\"), loose=False) is not None


def _read_label(line: str, loose: bool) -> Field | None:
    text = without_marker(line)
    label = _LABEL.fullmatch(text)
    if not label or indent_of(line) >= LABEL_WIDTH:
        return None
    name, rest = label["name"], label["rest"]
    if label["hashes"] and not rest.strip("# "):
        rest = ""
    if rest and label["closing"] in ("", label["emphasis"]):
        dash = re.match(r" [-–—=] ", rest)
        in_columns = rest.startswith(("  ", "\t", " \t"))
        stands_out = name.isupper() or bool(label["emphasis"]) or loose
        if not (dash or in_columns or (stands_out and rest[0] == " ")):
            return None
        rest = rest[dash.end() :] if dash else rest
    level = (label["hashes"] or "").count("#")
    return Field(name.lower(), rest.strip(), level, listed=text != line.strip())


def _starts_field(found: Field, line: str, current: Field | None, earlier: list[Field]) -> bool:
    # "- Done: the parser" in a list is an item, unless the brief itself is written as a list.
    if found.listed and not (earlier[0].listed if earlier else True):
        return False
    if current and indent_of(line) > 1:
        return found.name.upper() in line[: indent_of(line) + 12]
    return True
