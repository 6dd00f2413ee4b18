import re
from typing import Any
from urllib.parse import quote, urlencode

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from ledger.actors import Refusal
from ledger.http import Request
from memory import indexer, notes, shelf
from memory.forms import NoteForm
from memory.models import Note, State
from memory.recall import recall
from memory.status import status

PAGE_SIZE = 30
MOST_HITS = 20
NEIGHBOURS = 2
# An address is sent twice, as the referrer too, and the server takes 16 kB of headers.
LONGEST_PROMOTED = 6000
TABS = {
    "current": Q(state=State.CURRENT),
    "stale": Q(state=State.CURRENT) & ~Q(stale_paths=[]),
    "superseded": Q(state=State.SUPERSEDED),
    "withdrawn": Q(state=State.WITHDRAWN),
}


def note_list(request: Request) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    context = search_results(request.project_id, query) if query else listing(request)
    if request.htmx:
        return render(request, "memory/memory.html#results", context)
    return render(request, "memory/memory.html", {**context, "status": status()})


def search_results(project_id: int | None, query: str) -> dict[str, Any]:
    if named := re.fullmatch(r"N-([0-9]{1,12})", query, re.IGNORECASE):
        return {"query": query, "notes": Note.objects.filter(project_id=project_id, pk=named[1])}
    hits = recall(project_id, query, MOST_HITS)
    return {"query": query, "notes": [hit.note for hit in hits], "hits": hits}


def listing(request: Request) -> dict[str, Any]:
    tab = request.GET.get("show", "")
    tab = tab if tab in TABS else "current"
    own = Note.objects.filter(project_id=request.project_id)
    shown = own.filter(TABS[tab]).order_by("-id")
    if before := re.fullmatch(r"[0-9]{1,12}", request.GET.get("before", "")):
        shown = shown.filter(pk__lt=before[0])
    found = list(shown[: PAGE_SIZE + 1])
    return {
        "query": "",
        "tab": tab,
        "counts": {name: own.filter(wanted).count() for name, wanted in TABS.items()},
        "notes": found[:PAGE_SIZE],
        "older": len(found) > PAGE_SIZE and found[PAGE_SIZE - 1].pk,
    }


def note(request: Request, number: int) -> HttpResponse:
    shown = get_object_or_404(Note, pk=number)
    thread = Note.objects.filter(project_id=shown.project_id, ticket_id=shown.ticket_id)
    before = thread.filter(pk__lt=number).order_by("-id")[:NEIGHBOURS]
    after = thread.filter(pk__gt=number).order_by("id")[:NEIGHBOURS]
    context = {
        "note": shown,
        "query": "",
        "successor": Note.objects.filter(supersedes=shown).first(),
        "neighbours": {"Written before it": list(before)[::-1], "Written after it": after},
        "promote_url": promote_url(shown),
    }
    return render(request, "memory/note.html", context)


def promote_url(note: Note) -> str:
    text = note.text
    while len(quote(text)) > LONGEST_PROMOTED:
        text = f"{text[:-200]}… (the rest is in {note})"
    return f"{reverse('new-skill')}?{urlencode({'text': text, 'source': f'note {note}'})}"


def write(request: Request, number: int | None = None) -> HttpResponse:
    old = None if number is None else get_object_or_404(Note, pk=number)
    initial = {"text": old.text, "paths": "\n".join(old.paths)} if old else {}
    form = NoteForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        project_id = old.project_id if old else request.project_id
        try:
            kept = notes.add_note(request.actor, project_id, **form.cleaned_data, supersedes=number)
        except Refusal as refusal:
            form.add_error("text", str(refusal))
        else:
            if kept.repeats:
                messages.success(request, f"{kept} already says that, so yours was folded into it.")
            return redirect(kept)
    return render(request, "memory/write.html", {"form": form, "old": old})


@require_POST
def confirm(request: Request, number: int) -> HttpResponse:
    old = get_object_or_404(Note, pk=number)
    return redirect(notes.add_note(request.actor, old.project_id, old.text, supersedes=number))


@require_POST
def withdraw(request: Request, number: int) -> HttpResponse:
    project_id = get_object_or_404(Note, pk=number).project_id
    return redirect(notes.withdraw(request.actor, project_id, number))


@require_POST
def retry_models(request: Request) -> HttpResponse:
    shelf.forget_failure()
    indexer.announce()
    return redirect("memory")
