"""Syntax colours for just the lines that are shown, since Pygments is too slow for whole files."""

import time
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape

from pygments.lexer import Lexer
from pygments.token import Token

from lanes.diffs.escaping import reveal
from lanes.diffs.languages import lexer_for, long_constructs

# A run of text, after its CSS class.
Piece = tuple[str, str]
LONGEST_COLOURED_LINE = 1000
CPU_SECONDS_PER_FILE = 2
# Where its strings and comments cannot be found cheaply, a file this short is read whole.
SHORT_FILE = 400
CLASSES: dict[tuple[str, ...], str] = {
    Token.Comment: "c",
    Token.Comment.Preproc: "k",
    Token.Comment.PreprocFile: "s",
    Token.Keyword: "k",
    Token.Keyword.Constant: "n",
    Token.Keyword.Type: "t",
    Token.Operator.Word: "k",
    Token.Literal.String: "s",
    Token.Literal.String.Escape: "n",
    Token.Literal.String.Interpol: "n",
    Token.Literal.Number: "n",
    Token.Name.Attribute: "n",
    Token.Name.Builtin: "n",
    Token.Name.Constant: "n",
    Token.Name.Class: "t",
    Token.Name.Exception: "t",
    Token.Name.Decorator: "f",
    Token.Name.Function: "f",
    Token.Name.Tag: "g",
    Token.Generic.Heading: "h",
    Token.Generic.Subheading: "h",
    Token.Generic.Inserted: "g",
    Token.Generic.Deleted: "k",
}


@cache
def get_css_class(token_type: tuple[str, ...]) -> str:
    """Return the CSS class of `token_type`, or else of its nearest ancestor that has one."""
    return CLASSES.get(token_type) or (get_css_class(token_type[:-1]) if token_type else "")


def lex(lexer: Lexer, lines: Sequence[str], deadline: float) -> list[list[Piece]]:
    """The pieces of each line, for as many lines as there was time for."""
    done: list[list[Piece]] = []
    pieces: list[Piece] = []
    for _, token, text in lexer.get_tokens_unprocessed("\n".join([*lines, ""])):
        name = get_css_class(token)
        if "\n" in text:
            *ended, text = text.split("\n")
            for part in ended:
                done.append([*pieces, (name, part)])
                pieces = []
            if time.thread_time() > deadline:
                break
        if pieces and pieces[-1][0] == name:
            pieces[-1] = (name, pieces[-1][1] + text)
        else:
            pieces.append((name, text))
    return done


def widened(wanted: Iterable[range], constructs: Sequence[range]) -> list[range]:
    """Grow each range until it cuts no string or comment in two, and join those that overlap."""
    starts = [construct.start for construct in constructs]
    windows: list[range] = []
    for lines in wanted:
        start, stop = lines.start, lines.stop
        while (at := bisect_right(starts, start - 1)) and constructs[at - 1].stop > start:
            start = starts[at - 1]
        while (at := bisect_right(starts, stop - 1)) and constructs[at - 1].stop > stop:
            stop = constructs[at - 1].stop
        if windows and start <= windows[-1].stop:
            start = windows.pop().start
        windows.append(range(start, stop))
    return windows


def colour(path: str, lines: Sequence[str], wanted: Sequence[range]) -> dict[int, list[Piece]]:
    """Pieces by line number. A line that is missing from the result stays plain."""
    if not wanted or not (lexer := lexer_for(path)):
        return {}
    tame = [line if len(line) <= LONGEST_COLOURED_LINE else "" for line in lines]
    constructs = long_constructs(lexer, "\n".join(tame), wanted[-1].stop)
    if constructs is None:
        constructs = [range(len(lines))] if len(lines) <= SHORT_FILE else []
    deadline = time.thread_time() + CPU_SECONDS_PER_FILE
    coloured = {}
    for window in widened(wanted, constructs):
        lexed = lex(lexer, tame[window.start : window.stop], deadline)
        for number, pieces in zip(window, lexed, strict=False):
            # Some lexers drop or repeat text, and what is shown must be what is in the file.
            if "".join([text for _, text in pieces]) == lines[number]:
                coloured[number] = pieces
        if time.thread_time() > deadline:
            break
    return coloured


def as_html(pieces: Iterable[Piece]) -> str:
    spans = [
        f'<span class="{name}">{escape(text, False)}</span>' if name else escape(text, False)
        for name, text in pieces
        if text
    ]
    return reveal("".join(spans))


def highlight(code: str, path: str) -> str:
    """Safe HTML, coloured inside an element of class `syntax` by css/syntax.css."""
    lines = code.replace("\r\n", "\n").split("\n")
    coloured = colour(path, lines, [range(len(lines))])
    return "\n".join(as_html(coloured.get(at, [("", line)])) for at, line in enumerate(lines))
