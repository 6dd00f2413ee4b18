"""The bits of Markdown and terminal output that briefs and reports share."""

import codecs
import re
from collections.abc import Sequence

LIST_MARKER = re.compile(r"(?:[-*+•–]|\d{1,4}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?")
RULE = re.compile(r"-{3,}|={3,}|\*{3,}|_{3,}")
CODE_SPAN = re.compile(r"``(.{1,1000}?)``|`([^`]+)`")
GIT_QUOTED = re.compile(r'"((?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})+)"')

_ESCAPE = re.compile(r"\\(?=[_\[\]])")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)([^`]*)")
_TERMINAL_CODE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z0-9])"
)
_ODD_CHARACTERS = str.maketrans(
    {"\u00a0": " ", "\u202f": " ", "\u2007": " ", "\ufeff": None, "\u200b": None, "\0": None}
)
_NOTHING = re.compile(
    r"(?:none|n/?a|nothing|empty|no (?:files|changes|tests)(?: \w+)?|[-–—])", re.I
)


def clean_lines(text: str) -> list[str]:
    """Split text into lines, less whatever an editor or a terminal adds unseen."""
    text = _TERMINAL_CODE.sub("", text.translate(_ODD_CHARACTERS)).replace("\x1b", "")
    return [line.rstrip() for line in re.split(r"\r\r\n|\r\n|\r|\n", text)]


def document_lines(text: str) -> list[str]:
    """Clean lines, less any indentation or quotation mark that all of them share."""
    lines = dedent(clean_lines(text))
    if all(line.startswith(">") for line in lines if line):
        return dedent([line[1:] for line in lines])
    return lines


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def dedent(lines: Sequence[str], at_most: int | None = None) -> list[str]:
    width = min((indent_of(line) for line in lines if line), default=0)
    if at_most is not None:
        width = min(width, at_most)
    if not width:
        return list(lines)
    return [" " * (indent_of(line) - width) + line.lstrip() for line in lines]


def without_marker(line: str) -> str:
    """The line less its indentation and its bullet or number."""
    line = line.strip()
    marker = LIST_MARKER.match(line)
    return line[marker.end() :] if marker else line


def without_escapes(text: str) -> str:
    """Markdown editors write `a/b\\_c.py`. With no other sign of that, it is a Windows path."""
    escapes = len(_ESCAPE.findall(text))
    is_markdown = escapes == text.count("\\") and (escapes > 1 or "/" in text or "::" in text)
    is_markdown = is_markdown and not re.search(r"(?<!\\)_", text)
    return _ESCAPE.sub("", text) if is_markdown else text


def git_unquoted(text: str) -> str | None:
    """The path that git prints as `"caf\\303\\251.md"`. None for text in any other form."""
    if not (quoted := GIT_QUOTED.fullmatch(text)):
        return None
    escaped = quoted[1].encode("utf-8", "backslashreplace")
    raw = codecs.decode(escaped, "unicode_escape").encode("latin-1", "replace")
    return raw.decode("utf-8", "backslashreplace")


def span_text(span: re.Match[str]) -> str:
    """What a CODE_SPAN match holds."""
    return span[2] or span[1].strip()


def quoted_items(line: str) -> list[str]:
    """The items of "`a`, `b`", or the one of "`a` and a remark". Empty with no leading span."""
    first = CODE_SPAN.match(line)
    if not first:
        return []
    if CODE_SPAN.sub("", line).replace("and", "").strip(",;. "):
        return [span_text(first)]
    return [span_text(span) for span in CODE_SPAN.finditer(line)]


def says_nothing(text: str) -> bool:
    return bool(_NOTHING.fullmatch(without_marker(text).strip("`*_(). ")))


def is_fence(line: str) -> bool:
    return bool(_FENCE.fullmatch(line.strip()))


def fenced_lines(lines: Sequence[str], max_indent: int = 3) -> list[bool]:
    """For each line, whether it belongs to a code block. A fence never closed opens none."""
    inside = [False] * len(lines)
    opener, start = "", 0
    for number, line in enumerate(lines):
        fence = _FENCE.fullmatch(line.strip())
        if not fence or indent_of(line) > max_indent:
            continue
        if not opener:
            opener, start = fence[1], number
        elif fence[1].startswith(opener) and not fence[2]:
            inside[start : number + 1] = [True] * (number + 1 - start)
            opener = ""
    return inside


def without_outer_fence(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """For a document pasted in a code block: its lines up to the block's end, and those after."""
    fences = [number for number, line in enumerate(lines) if is_fence(line)]
    if len(fences) < 2:
        return list(lines), []
    first, last = fences[0], fences[-1]
    return [*lines[:first], *dedent(lines[first + 1 : last])], list(lines[last + 1 :])
