from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from ledger import export, remarks
from ledger.actors import Refusal
from ledger.chain import head
from ledger.forms import CorrectionForm, DecisionForm
from ledger.http import Request
from ledger.models import Entry, Rule
from ledger.models.versioned import ROLES
from ledger.projects import projects
from ledger.search import index
from ledger.search.form import SearchForm
from ledger.search.query import LAST_ID, Query, search
from ledger.story import story_asked_for, story_for, story_of
from ledger.verify import verify
from ledger.views.rows import result_rows

PAGE_SIZE = 30
FILTERS = ("ticket", "kind", "author", "since", "until", "commit", "path")


def query_in(request: Request) -> Query:
    form = SearchForm(request.GET)
    if not form.is_valid():
        raise Refusal(form.problem)
    project = request.GET.get("project") or str(request.project_id or "all")
    if project != "all" and not (project.isdecimal() and len(project) < 10):
        raise Refusal("Choose a project from the list.")
    return form.query(None if project == "all" else int(project))


def ledger(request: Request) -> HttpResponse:
    context: dict[str, Any]
    try:
        context = results(query_in(request))
    except Refusal as problem:
        context = {"problem": problem}
    if request.htmx:
        return render(request, "ledger/ledger.html#results", context)
    context["kinds"] = sorted({*index.kinds(), request.GET.get("kind", "")} - {""})
    context["authors"] = ["person", "sentinel", *ROLES, "command line"]
    context["has_filters"] = any(request.GET.get(name) for name in FILTERS)
    context["chosen_project"] = request.GET.get("project") or str(request.project_id)
    return render(request, "ledger/ledger.html", context)


def results(query: Query) -> dict[str, Any]:
    found = search(query, PAGE_SIZE + 1)
    hits = found[:PAGE_SIZE]
    has_more, is_first_page = len(found) > PAGE_SIZE, query.before == LAST_ID
    story = None
    if is_first_page:
        story = story_for(query, hits, is_all=not has_more) if hits else story_asked_for(query)
    return {
        "query": query,
        "rows": result_rows(hits, query),
        "older": hits[-1].pk if has_more else None,
        "is_first_page": is_first_page,
        "is_everything": replace(query, project=None) == Query(),
        "story": story,
    }


def entry(request: Request, number: int) -> HttpResponse:
    shown = get_object_or_404(Entry, pk=number)
    form = CorrectionForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(remarks.correct(request.actor, shown, **form.cleaned_data))
    context = {
        "entry": shown,
        "form": form,
        "project": projects().names().get(shown.project_id or 0),
        "corrected": Entry.objects.filter(pk=shown.data.get("corrects")).first(),
        "corrections": Entry.objects.filter(
            pk__in=remarks.corrections_of([shown]).get(number, ())
        ).order_by("id"),
        "rules": Rule.objects.filter(entry=shown),
        "can_become_rule": remarks.can_become_rule(shown),
        "runs": list(filter(None, shown.data.get("runs", ()))),
        "is_newest": number == head()[0],
        "story": shown.ticket_id
        and story_of(shown.ticket_id, shown if shown.kind == "merge" else None),
    }
    return render(request, "ledger/entry.html", context)


def decide(request: Request) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    form = DecisionForm(posted, initial=request.GET.dict())
    if form.is_valid():
        words, reason, ticket = (form.cleaned_data[name] for name in form.fields)
        try:
            project = request.project_id
            return redirect(remarks.add_decision(request.actor, project, words, reason, ticket))
        except Refusal as problem:
            form.add_error("ticket", str(problem))
    return render(request, "ledger/decide.html", {"form": form})


@require_POST
def make_rule(request: Request, number: int) -> HttpResponse:
    rule = remarks.make_rule_of(request.actor, get_object_or_404(Entry, pk=number))
    messages.success(request, f"{rule} is in force. Every run from now on is given it.")
    return redirect(rule)


def download(request: Request) -> StreamingHttpResponse:
    query = replace(query_in(request), before=LAST_ID)
    if request.GET.get("format") == "json":
        write, name, kind = export.as_json, "ledger.json", "application/json"
    else:
        write, name, kind = export.logbook, "ledger.txt", "text/plain; charset=utf-8"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    pieces = write(export.oldest_first(query))
    return StreamingHttpResponse(pieces, content_type=kind, headers=headers)


def verification(request: Request) -> HttpResponse:
    # Every live update would otherwise read the whole ledger again, for a page that shows none.
    if "X-Live" in request.headers:
        return HttpResponse(status=304)
    return render(request, "ledger/verify.html", {"result": verify()})
