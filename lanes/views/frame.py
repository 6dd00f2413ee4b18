"""What surrounds every page: the chosen project, the navigation, and refusals."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from lanes.formats.brief import BriefError
from lanes.gate.releases import releases_needing_you
from lanes.models import Fleet, Project, Ticket
from lanes.models.ticket import NEEDS_THE_PERSON
from lanes.workspace.errors import WorkspaceError
from ledger.actors import Refusal
from ledger.http import Request

PROJECT_COOKIE = "project"
View = Callable[[Request], HttpResponse]


class FrameMiddleware:
    def __init__(self, respond: Callable[[Request], HttpResponse]) -> None:
        self.respond = respond

    def __call__(self, request: Request) -> HttpResponse:
        if not request.actor.is_person:
            return self.respond(request)
        known = [str(number) for number in Project.objects.values_list("pk", flat=True)]
        wanted = [request.COOKIES.get(PROJECT_COOKIE), *known]
        chosen = next((number for number in wanted if number in known), None)
        request.project_id = int(chosen) if chosen else None
        return self.respond(request)

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal | WorkspaceError | BriefError):
            return None
        if request.method == "GET":
            template = "parts/problem.html" if request.htmx else "problem.html"
            return render(request, template, {"problem": error})
        messages.error(request, str(error))
        return go_back(request)


def go_back(request: Request) -> HttpResponse:
    page = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(page, request.get_host())
    return redirect(page if is_ours else "needs-you")


def choose_project(response: HttpResponse, project: Project) -> HttpResponse:
    response.set_cookie(
        PROJECT_COOKIE, str(project.pk), max_age=10**8, path=settings.PRIVATE_PATH, samesite="Lax"
    )
    return response


def is_fetched_ahead(request: Request) -> bool:
    """By Sentinel's own script, or by a browser that guesses at an address."""
    return "X-Ahead" in request.headers or "Sec-Purpose" in request.headers


def is_being_opened(request: Request) -> bool:
    """Not so for a page that is fetched ahead, or that refreshes itself in some other tab."""
    return not is_fetched_ahead(request) and request.headers.get("X-Live", "opened") == "opened"


def shows_messages(request: Request) -> bool:
    """Drawing a message uses it up, which a refresh or a page fetched ahead must not do."""
    return not is_fetched_ahead(request) and "X-Live" not in request.headers


def current_project(request: Request) -> Project:
    if request.project_id is None:
        raise Refusal("There is no project yet. Add one first.")
    return Project.objects.get(pk=request.project_id)


def project_named_in(request: Request) -> Project:
    """A form keeps the project that it was opened for, whatever another tab switches to."""
    return Project.objects.filter(pk=number_in(request, "project")).first() or current_project(
        request
    )


def follows_project_links(view: View) -> View:
    """A link that names a project switches to it, so that the header and the tabs agree."""

    @wraps(view)
    def respond(request: Request) -> HttpResponse:
        if request.method == "GET" and list(request.GET) == ["project"]:
            return choose_project(redirect(request.path), project_named_in(request))
        return view(request)

    return respond


def number_in(request: Request, name: str) -> int:
    """0 if there is none."""
    text = request.POST.get(name) or request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 16 else 0


def count_waiting() -> int:
    tickets = Ticket.objects.filter(state__in=NEEDS_THE_PERSON)
    return tickets.count() + releases_needing_you().count()


def navigation(request: Request) -> dict[str, Any]:
    if not request.actor.is_person:
        return {}
    # Templates call these, so a fragment that shows no navigation runs no query.
    return {
        "private_path": settings.PRIVATE_PATH,
        "projects": Project.objects.only("name"),
        "count_waiting": count_waiting,
        "load_fleet": Fleet.load,
        "messages": messages.get_messages(request) if shows_messages(request) else (),
    }
