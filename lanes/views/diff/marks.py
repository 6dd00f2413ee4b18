"""Looks, Viewed marks and line comments. The panel's script sends these."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from lanes.actions import reading
from lanes.models import LineComment
from lanes.views.diff.content import integer
from lanes.views.diff.panel import placed
from lanes.views.diff.scope import Scope
from ledger.actors import Refusal
from ledger.http import Request

LONGEST_QUOTE = 300


@require_POST
def looked(request: Request, audit: int, look: int) -> HttpResponse:
    scope = Scope.find(audit, look)
    reading.note_look(request.actor, scope.ticket, scope.audit.base, scope.audit.commit)
    return HttpResponse(status=204)


@require_POST
def viewed(request: Request, audit: int, look: int, number: int) -> HttpResponse:
    scope = Scope.find(audit, look)
    file = scope.file(number)
    version = file.version if request.POST.get("viewed") == "true" else None
    reading.mark_viewed(request.actor, scope.ticket, file.path, version)
    return HttpResponse(status=204)


@require_POST
def add_comment(request: Request, audit: int, look: int, number: int) -> HttpResponse:
    scope = Scope.find(audit, look)
    line, is_old = integer(request.POST.get("line")), request.POST.get("side") == "old"
    file = scope.file(number)
    lines = scope.comparison.sides(file)[0 if is_old else 1].lines
    if not 1 <= line <= len(lines):
        return refused(f"{file.path} has no line {line}.")
    comment = LineComment(
        ticket=scope.ticket,
        commit=scope.commit_of(is_old),
        path=file.path,
        line=line,
        is_on_old_side=is_old,
        quoted=lines[line - 1].strip()[:LONGEST_QUOTE].replace("\0", ""),
    )
    return save(request, scope, comment)


@require_POST
def edit_comment(request: Request, audit: int, look: int, comment: int) -> HttpResponse:
    scope = Scope.find(audit, look)
    if found := scope.ticket.comments.filter(pk=comment).first():
        return save(request, scope, found)
    return refused("This comment has been sent or deleted. Copy your text into a new one.")


@require_POST
def delete_comment(request: Request, audit: int, look: int, comment: int) -> HttpResponse:
    for found in Scope.find(audit, look).ticket.comments.filter(pk=comment):
        reading.delete_comment(request.actor, found)
    return HttpResponse(status=204)


def save(request: Request, scope: Scope, comment: LineComment) -> HttpResponse:
    try:
        reading.save_comment(request.actor, comment, request.POST.get("text", ""))
    except Refusal as refusal:
        return refused(str(refusal))
    number = next((f.number for f in scope.comparison.files if f.path == comment.path), None)
    return render(request, "diff/panel.html#comment", {"note": placed(comment, scope, number)})


def refused(reason: str) -> HttpResponse:
    """Said beside the form, which keeps what was typed."""
    return HttpResponse(reason, content_type="text/plain; charset=utf-8", status=422)
