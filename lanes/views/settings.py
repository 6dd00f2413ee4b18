from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from lanes import disk
from lanes.actions import fleet, projects
from lanes.actions.audits import acknowledge_old_failures
from lanes.agents import AGENTS
from lanes.detection import installed_agents
from lanes.forms import settings as forms
from lanes.models import Fleet, Project, Role
from lanes.views.frame import go_back, project_named_in
from lanes.workspace.policy import why_no_sandbox
from ledger.actors import Refusal
from ledger.http import Request

FORMS: dict[str, type[forms.SettingsForm]] = {
    "commands": forms.CommandsForm,
    "sandbox": forms.SandboxForm,
    "agents": forms.AgentsForm,
    "limits": forms.LimitsForm,
}
HINTED_SETTINGS = ("variables", "allowed_paths", "copied_files", "shown_paths")


def project_settings(request: Request, section: str = "commands") -> HttpResponse:
    if section not in FORMS:
        raise Http404
    project = project_named_in(request)
    form = FORMS[section](project, request.POST or None)
    if form.is_valid():
        projects.change_settings(request.actor, project, form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect(request.path)
    context: dict[str, Any] = {"project": project, "form": form, "section": section}
    context |= {"no_sandbox": why_no_sandbox, "billing": lambda: billing_of(project)}
    context |= {"installed_agents": installed_agents, "agents": AGENTS.values()}
    return render(request, f"settings/{section}.html", context)


def billing_of(project: Project) -> list[tuple[str, Any]]:
    names = dict.fromkeys(project.agent_for(role).agent for role in Role)
    agents = [AGENTS[name] for name in names if name in AGENTS]
    return [(agent.label, agent.billing(project.use_api_key)) for agent in agents]


def fleet_settings(request: Request) -> HttpResponse:
    saved = Fleet.load()
    form = forms.FleetForm(request.POST or None, initial=vars(saved))
    if form.is_valid():
        fleet.change_fleet(request.actor, form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect(request.path)
    context = {"form": form, "section": "fleet", "spent": fleet.spent_today()}
    context |= {"disk_use": saved.disk_use, "disk_total": sum(saved.disk_use.values())}
    return render(request, "settings/fleet.html", context | {"home": settings.SENTINEL_HOME.root})


@require_POST
def free_disk(request: Request) -> HttpResponse:
    is_output = request.POST.get("what") == "output"
    (disk.remove_old_output if is_output else disk.clear_caches)(request.actor)
    return go_back(request)


@require_POST
def pause(request: Request) -> HttpResponse:
    fleet.set_paused(request.actor, bool(request.POST.get("paused")))
    return go_back(request)


@require_POST
def lift_quota_stop(request: Request) -> HttpResponse:
    fleet.lift_quota_stop(request.actor, request.POST.get("account", ""))
    return go_back(request)


@require_POST
def baseline(request: Request, number: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=number)
    if shown := request.POST.get("acknowledge"):
        if shown != project.baseline.get("run"):
            raise Refusal("The baseline has been run again since. Look at its failures first.")
        acknowledge_old_failures(request.actor, project, project.baseline["failures"])
    else:
        projects.ask_for_baseline(request.actor, project)
    return go_back(request)


@require_POST
def take_commands(request: Request, number: int) -> HttpResponse:
    """Those that the page showed, whatever would be detected by now."""
    project = get_object_or_404(Project, pk=number)
    shown = {name: request.POST.get(name, "") for name in ("setup_command", "test_command")}
    projects.change_settings(request.actor, project, shown)
    return go_back(request)


@require_POST
def take_hint(request: Request, number: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=number)
    setting, line = request.POST.get("setting", ""), request.POST.get("line", "")
    if setting not in HINTED_SETTINGS:
        raise Http404
    form = forms.SandboxForm(project, {setting: line})
    if not form.is_valid():
        raise Refusal(" ".join(map(str, form.errors[setting])))
    projects.add_lines(request.actor, project, setting, [form.cleaned_data[setting]])
    messages.success(request, f"Added {line} to the sandbox settings of {project}.")
    return go_back(request)
