"""What the panel loads as it is read: more files, more lines, images and whole files."""

from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_GET

from lanes.diffs.bodies import LARGEST_FILE, Options
from lanes.diffs.escaping import size_in_words
from lanes.diffs.rows import opened_gap
from lanes.views.diff.scope import Scope
from ledger.actors import Refusal
from ledger.http import Request

MOST_FILES = 100
MOST_OPENED_LINES = 5000
LARGEST_WHOLE_FILE = 50_000_000
# An SVG that is opened by itself must not run as one of Sentinel's pages.
INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def integer(text: object) -> int:
    try:
        return int(str(text))
    except ValueError:
        raise BadRequest("A whole number was expected.") from None


def span(query: QueryDict, name: str) -> range:
    start, _, stop = query.get(name, "").partition("-")
    return range(integer(start), integer(stop))


@require_GET
def files(request: Request, audit: int, look: int) -> HttpResponse:
    scope = Scope.find(audit, look)
    numbers = request.GET.get("files", "").split(",")
    if len(numbers) > MOST_FILES:
        raise BadRequest(f"Ask for at most {MOST_FILES} files at a time.")
    options = Options("ignore-whitespace" in request.GET, "unfold" in request.GET)
    sections = scope.sections([scope.file(integer(number)) for number in numbers], options)
    return render(request, "diff/files.html", {"scope": scope, "sections": sections})


@require_GET
def lines(request: Request, audit: int, look: int, number: int) -> HttpResponse:
    scope = Scope.find(audit, look)
    file = scope.file(number)
    gap, wanted = span(request.GET, "gap"), span(request.GET, "lines")[:MOST_OPENED_LINES]
    if max(file.old_size, file.size) > LARGEST_FILE:
        raise Http404
    _, new = scope.comparison.sides(file)
    if not 0 <= gap.start <= wanted.start < wanted.stop <= gap.stop <= len(new.lines):
        raise BadRequest("The file has no such lines.")
    return HttpResponse(opened_gap(new, gap, wanted, integer(request.GET.get("shift"))))


@require_GET
def whole(request: Request, audit: int, look: int, number: int, side: int) -> HttpResponse:
    scope = Scope.find(audit, look)
    file = scope.file(number)
    if not file.contents[side]:
        raise Http404
    if (file.old_size, file.size)[side] > LARGEST_WHOLE_FILE:
        blob, limit = file.contents[side], size_in_words(LARGEST_WHOLE_FILE)
        raise Refusal(f"This file is over {limit}. Read it with: git cat-file blob {blob}")
    return HttpResponse(
        scope.comparison.content(file.contents[side]),
        content_type=file.image_type if file.is_image else "text/plain; charset=utf-8",
        headers={"Content-Security-Policy": INERT},
    )
