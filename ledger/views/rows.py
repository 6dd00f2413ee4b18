"""The rows of a search. They are made on every keystroke, and a template takes far longer."""

from collections.abc import Sequence

from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from ledger.formatting import ago, icon
from ledger.models import Entry
from ledger.projects import projects
from ledger.remarks import corrections_of
from ledger.search.highlight import Highlighter
from ledger.search.query import Query

ROW = (
    '<li id="entry-{number}">{icon}<div class="grow">'
    '<a class="summary" href="{ledger}/{number}">{summary}</a>{corrected}'
    '<p class="excerpt">{excerpt}</p></div>'
    '<span class="about">{about} · {when}</span></li>'
)
CORRECTED = ' <a class="badge warn" href="{}/{}">Corrected</a>'


def result_rows(hits: Sequence[Entry], query: Query) -> list[SafeString]:
    highlighter, corrections = Highlighter(query.terms), corrections_of(hits)
    names = {} if query.project else projects().names()
    ledger = reverse("ledger")

    def row(entry: Entry) -> SafeString:
        corrected_by = corrections.get(entry.pk)
        about = [names.get(entry.project_id or 0), entry.author, f"#{entry.pk}"]
        return format_html(
            ROW,
            number=entry.pk,
            ledger=ledger,
            icon=icon(entry.symbol),
            summary=highlighter.marked(entry.summary),
            corrected=format_html(CORRECTED, ledger, corrected_by[-1]) if corrected_by else "",
            excerpt=highlighter.marked(highlighter.excerpt(entry)),
            about=" · ".join(filter(None, about)),
            when=ago(entry.at),
        )

    return [row(entry) for entry in hits]
