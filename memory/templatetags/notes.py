import re

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from memory.words import search_terms

register = template.Library()
LONGEST = 360
LEAD = 80


@register.filter
def excerpt(text: str, query: str) -> SafeString:
    """The part of the text where the query's words begin, with those words marked."""
    terms = sorted(map(re.escape, search_terms(query)[:40]), key=len, reverse=True)
    # At the start of a word, or of a part of an identifier.
    wanted = re.compile(rf"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z]))((?i:{'|'.join(terms) or '(?!)'}))")
    first = wanted.search(text)
    start = first.start() - LEAD if first and first.end() > LONGEST else 0
    shown = "…" * (start > 0) + text[start:][:LONGEST] + "…" * (len(text) > start + LONGEST)
    pieces = [
        format_html("<mark>{}</mark>", piece) if number % 2 else escape(piece)
        for number, piece in enumerate(wanted.split(shown))
    ]
    return mark_safe("".join(pieces))
