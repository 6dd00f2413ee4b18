"""Template filters and tags that every page has."""

from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

register = template.Library()


@cache
def markdown_renderer() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Raw HTML stays text, and an image would call out to whoever wrote it.
    return MarkdownIt("js-default", {"html": False}).disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    return SafeString(markdown_renderer().render(text))


@register.filter
def short(commit: str) -> str:
    return commit[:7]


@register.filter
def ago(moment: datetime | None) -> str:
    """The browser words it, in its own time zone, and keeps it current."""
    if not moment:
        return ""
    stamp = moment.isoformat(timespec="seconds")
    return format_html('<time datetime="{}">{}</time>', stamp, f"{moment:%Y-%m-%d %H:%M} UTC")


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@register.filter
def dollars(amount: float) -> str:
    return f"${amount:,.2f}"


@register.simple_tag
def icon(name: str) -> SafeString:
    """One of the symbols in `icons.html`. It is decoration, so put a word beside it."""
    return format_html('<svg class="icon {0}" aria-hidden="true"><use href="#i-{0}"/></svg>', name)
