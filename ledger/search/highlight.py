"""Showing where an entry matched."""

import re
from collections.abc import Sequence

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from ledger.models import Entry
from ledger.search.words import FOLDING, Term, readable

EXCERPT_CHARS = 200
LEAD_CHARS = 50


def one_line(text: str) -> str:
    return " · ".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


class Highlighter:
    def __init__(self, terms: Sequence[Term]) -> None:
        self.has_terms = bool(terms)
        longest_first = sorted((term.pattern for term in terms), key=len, reverse=True)
        self.pattern = re.compile("|".join(longest_first) or "(?!)")

    def marked(self, text: str) -> SafeString:
        text, pieces, done = readable(text), [], 0
        for match in self.pattern.finditer(text.translate(FOLDING)):
            start, end = match.span()
            pieces += [escape(text[done:start]), f"<mark>{escape(text[start:end])}</mark>"]
            done = end
        return mark_safe("".join([*pieces, escape(text[done:])]))

    def excerpt(self, entry: Entry) -> str:
        """The part of its evidence around the first match, or else the start, on one line."""
        start, shown = 0, readable(entry.body)
        others = readable(" ".join([*entry.paths, *entry.commits]))
        for text in (shown, others) if self.has_terms else ():
            if match := self.pattern.search(text.translate(FOLDING)):
                shown = text
                if match.start() > LEAD_CHARS:
                    lead = match.start() - LEAD_CHARS
                    start = text.find(" ", lead, match.start()) + 1 or lead
                break
        end = start + EXCERPT_CHARS
        line = one_line(shown[start:end])
        return ("… " if start else "") + line + (" …" if end < len(shown) else "")
