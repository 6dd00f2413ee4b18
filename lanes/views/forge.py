"""Linking a forge, and importing its issues. That code is imported on first use."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from lanes.audit.verdict import count
from lanes.forms.forge import ImportForm, LinkForm
from lanes.models import ForgeLink, Project
from lanes.views.frame import project_named_in
from lanes.workspace.errors import WorkspaceError
from ledger.actors import Refusal
from ledger.http import Request


def settings(request: Request) -> HttpResponse:
    from lanes.forge import links, tokens

    project = project_named_in(request)
    link = ForgeLink.objects.filter(project=project).first()
    form = LinkForm(request.POST or None, initial=as_typed(link) if link else guess(project))
    if form.is_valid():
        try:
            links.save_link(request.actor, ForgeLink(project=project, **form.cleaned_data))
            messages.success(request, "Saved. The forge took the token.")
            return redirect(request.path)
        except (Refusal, WorkspaceError) as error:
            form.add_error(None, str(error))
    context: dict[str, Any] = {"project": project, "form": form, "section": "forge", "link": link}
    context["missing"] = "" if links.is_installed() else links.NOT_INSTALLED
    try:
        context["token_source"] = link and tokens.token_for(link).source
    except WorkspaceError as error:
        context["token_problem"] = str(error)
    return render(request, "forge/settings.html", context)


def as_typed(link: ForgeLink) -> dict[str, Any]:
    """The usual API address is left out, so that it follows a change of repository."""
    from lanes.forge.addresses import api_url

    is_usual = link.api_url == api_url(link.kind, link.url)
    return vars(link) | ({"api_url": ""} if is_usual else {})


def guess(project: Project) -> dict[str, Any]:
    from lanes.forge.addresses import repository_url

    with suppress(Refusal, WorkspaceError):
        remote = project.repository.setting(f"remote.{project.target.remote() or 'origin'}.url")
        words = {"forgejo": "forgejo", "codeberg.org": "forgejo", "gitea": "gitea"}
        host = repository_url(ForgeLink.Kind.GITEA, remote).split("/")[2]
        kind = next((kind for word, kind in words.items() if word in host), "github")
        if ":" in remote:
            return {"kind": kind, "url": repository_url(kind, remote)}
    return {}


@require_POST
def unlink(request: Request) -> HttpResponse:
    from lanes.forge.links import remove_link

    remove_link(request.actor, project_named_in(request))
    messages.success(request, "Unlinked. Approved work now lands locally.")
    return redirect("forge-settings")


def issues(request: Request) -> HttpResponse:
    from lanes.forge.importing import import_issues

    project, form = project_named_in(request), ImportForm(request.POST or None)
    if form.is_valid():
        typed = form.cleaned_data
        try:
            found = import_issues(request.actor, project, typed["issues"], typed["label"])
        except (Refusal, WorkspaceError) as error:
            form.add_error(None, str(error))
        else:
            old = [
                f" #{each.number} is already {each.ticket}." for each in found if not each.is_new
            ]
            drafted = count(len(found) - len(old), "ticket")
            messages.success(request, f"Drafted {drafted}.{''.join(old[:5])}")
            return redirect(found[0].ticket if len(found) == 1 else "board")
    link = ForgeLink.objects.filter(project=project).first()
    return render(request, "forge/import.html", {"project": project, "form": form, "link": link})


urlpatterns = [
    path("settings/forge", settings, name="forge-settings"),
    path("settings/forge/unlink", unlink, name="unlink-forge"),
    path("tickets/import", issues, name="import-issues"),
]
