"""Where one run stands, folded from its events."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from lanes.agents.events import Event, Kind, Span, Trouble, TroubleKind, Usage, one_line
from lanes.agents.prices import price_of
from lanes.agents.quota import quota_stop

TOKENS = ("input_tokens", "output_tokens")
LAST_LINES = 3


@dataclass
class Progress:
    """Figures cover this run only. For a resumed conversation, start from `previous.resumed()`."""

    session: str = ""
    model: str = ""
    turns: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0
    # Beside those: the price of the tokens whose cost the CLI has not told.
    estimated_dollars: float = 0.0
    last_step: str = ""
    repeated_errors: int = 0
    finished: bool = False
    answer: str = ""
    trouble: Trouble | None = None
    # The CLI's totals for the whole conversation: when this run began, and as last reported.
    before: dict[str, float] = field(default_factory=dict)
    reported: dict[str, float] = field(default_factory=dict)
    # What earlier runs were estimated to cost, since the CLI last told.
    estimated_before: float = 0.0
    # Tokens, added up reply by reply.
    metered: dict[str, int] = field(default_factory=dict)
    last_reply: str = ""
    last_message: str = ""
    last_call: str = ""
    last_error: int = 0
    last_lines: list[str] = field(default_factory=list)

    def resumed(self) -> Progress:
        # A run that was killed told no totals, but the next one's include its tokens.
        counted = {name: self.before.get(name, 0) + n for name, n in self.metered.items()}
        before = self.before | counted | self.reported
        untold = self.estimated_dollars + (0 if self.dollars else self.estimated_before)
        return Progress(self.session, self.model, before=before, estimated_before=untold)

    @property
    def cost(self) -> float:
        return self.dollars + self.estimated_dollars

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Progress:
        """An empty mapping gives a fresh one."""
        progress = cls(**saved)
        if trouble := saved.get("trouble"):
            progress.trouble = Trouble(**trouble | {"kind": TroubleKind(trouble["kind"])})
        return progress

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            self._follow(event)
            if event.usage:
                self._count(event, event.usage)
            if event.trouble:
                self._note(event.trouble)

    def _follow(self, event: Event) -> None:
        match event.kind:
            case Kind.SESSION:
                self.session, self.model = event.text or self.session, event.title or self.model
            case Kind.MESSAGE:
                self.last_step, self.last_message = one_line(event.text), event.text
            case Kind.TOOL_CALL | Kind.EDIT:
                self.last_call = f"Edit {event.title}" if event.kind == Kind.EDIT else event.title
                self.last_step, self.last_message = self.last_call, ""
                self.finished, self.answer, self.trouble = False, "", None
            case Kind.TOOL_RESULT:
                self._count_repeats(event)
            case Kind.NOTICE if event.failed:
                self._count_repeats(event)
            case Kind.OUTPUT:
                self._read_last_lines(event.text)
            case Kind.RESULT:
                self.finished = True
                if self.dollars and not event.failed:
                    self.estimated_dollars = 0
                self.answer = "" if event.failed else event.text or self.last_message
                self.trouble = self.trouble if event.failed else None

    def _count_repeats(self, result: Event) -> None:
        """Different commands often fail in the same words, so the call is compared too."""
        error = zlib.crc32(f"{self.last_call}\n{result.text}".encode()) if result.failed else 0
        same = self.repeated_errors if error == self.last_error else 0
        self.repeated_errors, self.last_error = same + 1 if result.failed else 0, error

    def _read_last_lines(self, output: str) -> None:
        if lines := [line for line in output.split("\n") if line.strip()]:
            self.last_lines = [*self.last_lines, *map(one_line, lines[-LAST_LINES:])][-LAST_LINES:]
            self.last_step = self.last_lines[-1]
            self.trouble = quota_stop(self.last_lines)

    def _note(self, trouble: Trouble) -> None:
        """One failure is often told several times, and only one telling has its cause or time."""
        known = self.trouble
        if known is None or known.kind == TroubleKind.ERROR:
            self.trouble = trouble
        elif trouble.kind == known.kind:
            self.trouble = Trouble(trouble.kind, trouble.text, known.resets_at or trouble.resets_at)

    def _count(self, event: Event, usage: Usage) -> None:
        if usage.span == Span.REPLY:
            if event.call_id and event.call_id == self.last_reply:
                return
            self.turns, self.last_reply = self.turns + 1, event.call_id
        if usage.span in (Span.REPLY, Span.METERED):
            self._add_reply(event.title or self.model, usage)
        else:
            self._take_totals(usage)

    def _add_reply(self, model: str, usage: Usage) -> None:
        if not (usage.input_tokens or usage.output_tokens):
            return
        # The meter may be behind the CLI's own totals, so the two are kept apart.
        is_first = not self.metered
        for name in TOKENS:
            self.metered[name] = self.metered.get(name, 0) + (getattr(usage, name) or 0)
            setattr(self, name, max(getattr(self, name), self.metered[name]))
        if not (self.finished and self.dollars):
            earlier = 0 if is_first else self.estimated_dollars
            self.estimated_dollars = earlier + price_of(model, usage)

    def _take_totals(self, usage: Usage) -> None:
        # OpenCode's cover only its last reply.
        if usage.span == Span.RUN and (usage.input_tokens or 0) < self.metered.get(TOKENS[0], 0):
            return
        for name in (*TOKENS, "dollars"):
            if (figure := getattr(usage, name)) is None:
                continue
            if usage.span == Span.CONVERSATION:
                self.reported[name], before = figure, self.before.get(name, 0)
                # A total below the earlier one means that the CLI began counting afresh.
                figure -= before if figure >= before else 0
                figure = self._own_share_of(figure) if name == "dollars" else figure
            setattr(self, name, figure)
        if usage.dollars:
            self.estimated_dollars = 0
        elif not self.metered and not self.dollars:
            whole = Usage(Span.RUN, self.input_tokens, self.output_tokens)
            self.estimated_dollars = price_of(self.model, whole)

    def _own_share_of(self, dollars: float) -> float:
        """The CLI's total may hold a run that was cut off, and counted by its estimate. Claude
        Code's does after a stop but not after a kill, so whichever is nearer is believed."""
        earlier = self.estimated_before
        holds_it = earlier and dollars >= self.cost + earlier / 2
        return max(dollars - earlier, self.cost) if holds_it else dollars
