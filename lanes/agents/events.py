"""The one event type that every agent's output is read into."""

import json
from dataclasses import dataclass
from difflib import unified_diff
from enum import StrEnum
from typing import Any, NamedTuple

MAX_TEXT = 20_000
MAX_TITLE = 200
MAX_FIGURE = 10**11
# A verdict is read from the final message, so that is kept whole if at all possible.
MAX_ANSWER = 200_000
# Past this many lines, finding the smallest diff can take minutes.
MAX_COMPARED_LINES = 2_000


class Kind(StrEnum):
    MESSAGE = "message"
    THINKING = "thinking"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    EDIT = "edit"
    OUTPUT = "output"
    NOTICE = "notice"
    ERROR = "error"
    # The text is the conversation's id, and the title its model.
    SESSION = "session"
    # Carries figures, or a trouble that another event tells in words.
    USAGE = "usage"
    # The CLI's last word. The text, if any, is its final message.
    RESULT = "result"


class TroubleKind(StrEnum):
    QUOTA = "quota"
    LOGIN = "login"
    CAP = "cap"
    NO_SESSION = "no_session"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Trouble:
    kind: TroubleKind
    text: str
    resets_at: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", printable(capped(self.text)))
        check_figures(self.resets_at)


class Span(StrEnum):
    """What a usage figure covers."""

    REPLY = "reply"
    # A reply too, or a part of one, but no further turn.
    METERED = "metered"
    RUN = "run"
    CONVERSATION = "conversation"


class Usage(NamedTuple):
    span: Span
    input_tokens: int | None = None
    output_tokens: int | None = None
    dollars: float | None = None
    # Of the input, what was read from the provider's cache, and what was put there.
    cached_tokens: int | None = None
    stored_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Event:
    kind: Kind
    text: str = ""
    title: str = ""
    # Pairs a result with its call or edit. For usage, it names the reply, and the title its model.
    call_id: str = ""
    failed: bool = False
    usage: Usage | None = None
    trouble: Trouble | None = None

    def __post_init__(self) -> None:
        limit = MAX_ANSWER if self.kind == Kind.RESULT else MAX_TEXT
        object.__setattr__(self, "text", printable(capped(self.text, limit)))
        object.__setattr__(self, "title", printable(one_line(self.title)))
        object.__setattr__(self, "call_id", printable(self.call_id[:MAX_TITLE]))
        if self.usage:
            check_figures(*self.usage[1:])

    @property
    def shown(self) -> bool:
        """Whether it belongs in a transcript. The others only feed `Progress`."""
        return self.kind not in (Kind.SESSION, Kind.USAGE, Kind.RESULT)


def check_figures(*figures: float | None) -> None:
    """Any other would fail later, in a database column or as a date."""
    if not all(figure is None or 0 <= figure < MAX_FIGURE for figure in figures):
        raise ValueError(f"A figure is out of range: {figures}")


def failure(
    kind: TroubleKind, text: str, resets_at: float | None = None, *, shown: bool = True
) -> Event:
    trouble = Trouble(kind, text, resets_at)
    return Event(Kind.ERROR if shown else Kind.USAGE, text, failed=True, trouble=trouble)


def tool_call(name: str, arguments: Any, call_id: str) -> Event:
    match arguments:
        case {"command": str(command)}:
            return Event(Kind.TOOL_CALL, command, command, call_id)
        case dict() if arguments:
            subject = next((value for value in arguments.values() if isinstance(value, str)), "")
            text = json.dumps(arguments, indent=2, ensure_ascii=False)
        case _:
            subject = text = ""
    name = name.removeprefix("mcp__").replace("__", ": ")
    return Event(Kind.TOOL_CALL, text, f"{name} {subject}", call_id)


def content_text(content: Any) -> str:
    """A tool's result is a string, or a list of blocks of which only some are text."""
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", f"[{block.get('type')}]") for block in content or ())


def printable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no page or database will take."""
    return text.encode(errors="replace").decode()


def capped(text: str, limit: int = MAX_TEXT) -> str:
    if len(text) <= limit:
        return text
    kept = limit // 2 - 50
    return f"{text[:kept]}\n[{len(text) - 2 * kept:,} characters left out]\n{text[-kept:]}"


def one_line(text: str) -> str:
    line = " ".join(text[: 4 * MAX_TITLE].split())
    return line if len(line) <= MAX_TITLE else line[: MAX_TITLE - 1] + "…"


def diff(old: str, new: str) -> str:
    """The hunks of a unified diff, without the file names."""
    before, after = old.splitlines(), new.splitlines()
    if len(before) + len(after) > MAX_COMPARED_LINES:
        return "\n".join(["@@", *(f"-{x}" for x in before), *(f"+{x}" for x in after)])
    return "\n".join(list(unified_diff(before, after, lineterm=""))[2:])
