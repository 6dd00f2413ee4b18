"""An agent's Markdown as sections, a section as items, and an item as labelled fields."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from lanes.formats.text import (
    LIST_MARKER,
    dedent,
    document_lines,
    fenced_lines,
    indent_of,
    is_fence,
    without_outer_fence,
)

HASHES = re.compile(r"(#{1,6})[ \t]+")
UNDERLINE = re.compile(r"={3,}|-{3,}")
CODE = re.compile(r"(?<!`)(`++)(.+?)(?<!`)\1(?!`)", re.S)
# A stray backtick must not pair with the one that opens a reproduction, and hide its label.
NOT_PROSE = re.compile(
    r"(?<!`)(?:(`{3,}+).+?(?<!`)\1|(``?+)(?!`)(?:(?!repro\w{0,9}+[*_]*+:[*_\s]*+`).)+?(?<!`)\2)(?!`)",
    re.S | re.I,
)
ANY_INDENT = 1000


class AnswerError(ValueError):
    """The answer cannot be used. The message says why."""


def sections(text: str, titles: Mapping[str, str]) -> dict[str, list[list[str]]]:
    """The bodies under each title, which is a pattern. What comes before any is under ""."""
    named = "|".join(f"(?P<{name}>{title})" for name, title in titles.items())
    heading = re.compile(
        rf"(?:#+ *)?[*_]*(?:\d[.)] )?(?:{named})[*_]*(?: *[:–—][*_]* *(?P<rest>.*)|[ #]*)", re.I
    )
    lines = unwrapped(document_lines(text))
    body: list[str] = []
    found, level = {"": [body]}, 0
    # A heading in a code block is quoted output, and may be the lane's.
    for line, is_code in zip(lines, fenced_lines(lines, ANY_INDENT), strict=True):
        hashes = HASHES.match(line)
        depth = len(hashes[1]) if hashes else 0
        # The word under a heading is its content, even if it could be a title.
        is_content = len(found) > 1 and line.isalpha() and not any(body)
        if not (is_code or is_content) and (match := heading.fullmatch(line)):
            body, level = [match["rest"]] if match["rest"] else [], depth
            found.setdefault(next(name for name in titles if match[name]), []).append(body)
        elif not is_code and 0 < depth <= level:
            body = []
        elif is_code or not UNDERLINE.fullmatch(line):
            body.append(line)
    return {name: [unfenced(body) for body in bodies] for name, bodies in found.items()}


def unwrapped(lines: list[str]) -> list[str]:
    """A whole answer may come in a code block."""
    filled = list(filter(None, lines))
    first = next(filter(is_fence, filled), "")
    is_labelled = first.strip("`~ ").lower() in ("markdown", "md")
    if first and (is_labelled or (filled[0] == first and is_fence(filled[-1]))):
        return without_outer_fence(lines)[0]
    return lines


def unfenced(body: list[str]) -> list[str]:
    lines = "\n".join(body).strip("\n").split("\n")
    is_wrapped = len(lines) > 1 and is_fence(lines[0]) and is_fence(lines[-1])
    return dedent(lines[1:-1] if is_wrapped else lines)


def joined(bodies: Sequence[Sequence[str]]) -> list[str]:
    return [line for body in bodies for line in body]


def label_pattern(labels: Mapping[str, str]) -> re.Pattern[str]:
    named = "|".join(f"(?P<{name}>{label})" for name, label in labels.items())
    return re.compile(rf"(?<![\w/-])[*_]{{0,3}}(?:{named})[*_]*:(?!:)(?:\*\*|__)?", re.I)


def items(lines: Sequence[str], labels: re.Pattern[str] | None = None) -> list[str]:
    """Each subheading's text, or else each outermost bullet's. A field's bullet starts none."""
    prose = [n for n, is_code in enumerate(fenced_lines(lines, ANY_INDENT)) if not is_code]
    starts = [n for n in prose if HASHES.match(lines[n])]
    if not starts:
        bullets = [n for n in prose if LIST_MARKER.match(lines[n].lstrip().removeprefix("**"))]
        bullets = [n for n in bullets if not (labels and labels.match(bare(lines[n])))]
        margin = min((indent_of(lines[n]) for n in bullets), default=0)
        starts = [n for n in bullets if indent_of(lines[n]) <= margin + 1]
    if not starts:
        return [text] if (text := "\n".join(lines).strip()) else []
    return cut_at(lines, starts)


def cut_at(lines: Sequence[str], starts: Sequence[int]) -> list[str]:
    return [
        "\n".join([bare(lines[start]), *lines[start + 1 : end]]).strip()
        for start, end in pairwise([*starts, len(lines)])
    ]


def bare(line: str) -> str:
    return re.sub(rf"^\s*(?:#+\s+)?(?:(\*\*)?{LIST_MARKER.pattern})?", r"\1", line)


def fields(item: str, labels: re.Pattern[str]) -> dict[str, str]:
    """The text after each label's best use outside code. What comes before any is under ""."""
    ranked = sorted(labels.finditer(masked(item)), key=could_be_prose)
    best = {label.lastgroup or "": label for label in reversed(ranked)}
    firsts = dict(sorted(best.items(), key=lambda named: named[1].start()))
    starts = [0, *(label.end() for label in firsts.values())]
    ends = [*(label.start() for label in firsts.values()), len(item)]
    texts = (item[start:end] for start, end in zip(starts, ends, strict=True))
    # The bullet of the next field is left at the end of this one.
    trimmed = (re.sub(r"\n[ \t]*[-*+] $", "", text).strip() for text in texts)
    return dict(zip(["", *firsts], trimmed, strict=True))


def could_be_prose(label: re.Match[str]) -> bool:
    """As in "easy to reproduce: call it twice", which neither leads a line nor has code next."""
    start = label.string.rfind("\n", 0, label.start()) + 1
    return bool(bare(label.string[start : label.start()])) and not has_code_next(label)


def has_code_next(label: re.Match[str]) -> bool:
    return label.string[label.end() : label.end() + 40].lstrip().startswith("`")


def masked(text: str) -> str:
    """Of the same length, with all code turned to backticks."""
    return NOT_PROSE.sub(lambda code: "`" * len(code[0]), text)


def one_line(text: str) -> str:
    return " ".join(text.split())
