"""One version of a file, as lines of HTML."""

import re
from collections.abc import Sequence

from lanes.diffs.syntax import Piece, as_html, colour
from lanes.workspace.git import as_text

LONGEST_LINE = 5000
DEFINITION = re.compile(
    r"\s*(?:(?:export|default|async|pub\S*|public|private|protected|static|abstract|final) )*"
    r"(?:def|class|func|fn|fun|function|impl|trait|struct|enum|interface|module|type)\b"
)


class Side:
    def __init__(self, path: str, content: bytes, hide_returns: bool) -> None:
        text = as_text(content)
        self.path = path
        self.lines = (text.replace("\r\n", "\n") if hide_returns else text).split("\n")
        self.lacks_newline = bool(self.lines[-1])
        if not self.lacks_newline:
            self.lines.pop()
        self.coloured: dict[int, list[Piece]] = {}

    def colour(self, wanted: Sequence[range]) -> None:
        self.coloured = colour(self.path, self.lines, wanted)

    def shown(self, lines: range) -> list[str]:
        return [line[:LONGEST_LINE] for line in self.lines[lines.start : lines.stop]]

    def html(self, number: int, marks: Sequence[range] = ()) -> str:
        line = self.lines[number]
        pieces = self.coloured.get(number) or [("", line[:LONGEST_LINE])]
        html = marked(pieces, marks) if marks else as_html(pieces)
        if (more := len(line) - LONGEST_LINE) > 0:
            html += f'<span class="sign">{more:,} more characters are not shown</span>'
        if self.lacks_newline and number == len(self.lines) - 1:
            html += '<span class="sign faint">no newline at the end</span>'
        return html

    def definition_around(self, number: int) -> str:
        """The first line of the function or class that a line is in."""
        depth = next((indent(line) for line in self.lines[number : number + 9] if line.strip()), 0)
        for line in reversed(self.lines[max(0, number - 500) : number]):
            if not depth:
                break
            if indent(line) < depth and line.strip()[:1].isalpha():
                depth = indent(line)
                if not depth or DEFINITION.match(line):
                    return line.strip()[:120]
        return ""


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def marked(pieces: Sequence[Piece], marks: Sequence[range]) -> str:
    edges = [edge for mark in reversed(marks) for edge in (mark.stop, mark.start)]
    runs: list[list[Piece]] = [[]]
    column = 0
    for name, text in pieces:
        while edges and edges[-1] < column + len(text):
            cut = edges.pop() - column
            runs[-1].append((name, text[:cut]))
            runs.append([])
            text, column = text[cut:], column + cut
        runs[-1].append((name, text))
        column += len(text)
    return "".join(
        f"<mark>{as_html(run)}</mark>" if at % 2 else as_html(run) for at, run in enumerate(runs)
    )


def both_sides(old_path: str, before: bytes, path: str, after: bytes) -> tuple[Side, Side]:
    """Carriage returns are shown only where line ends are mixed or have changed."""
    uniform = all(side.count(b"\r\n") == side.count(b"\n") for side in (before, after))
    return Side(old_path, before, uniform), Side(path, after, uniform)
