from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from ledger import instructions, rules
from ledger.forms import RuleForm
from ledger.http import Request
from ledger.models import Rule
from ledger.models.versioned import Versioned, in_project
from ledger.projects import projects
from ledger.versions import changes

State = Rule.State


def rule_list(request: Request) -> HttpResponse:
    shown = list(Rule.objects.filter(in_project(request.project_id)))
    context = {
        "rule_concerns": rules.rules_needing_you(request.project_id),
        "in_force": [rule for rule in shown if rule.state == State.ACTIVE],
        "dropped": [rule for rule in shown if rule.state in (State.DECLINED, State.RETIRED)],
        "has_imports": any(rule.imported_from and rule.state == State.PROPOSED for rule in shown),
    }
    return render(request, "ledger/rules.html", context)


def history_of(item: Versioned) -> dict[str, Any]:
    return {
        "project": projects().names().get(item.project_id or 0, "Every project"),
        "versions": [(entry, changes(entry)) for entry in item.history.order_by("-id")],
    }


def rule(request: Request, number: int) -> HttpResponse:
    shown = get_object_or_404(Rule, pk=number)
    gone = rules.paths_gone([shown]) if shown.state == State.ACTIVE else set()
    context = {"rule": shown, "concern": rules.concern(shown, gone), **history_of(shown)}
    return render(request, "ledger/rule.html", context)


def edit_rule(request: Request, number: int | None = None) -> HttpResponse:
    edited = get_object_or_404(Rule, pk=number) if number else Rule(project_id=request.project_id)
    was = edited.state if number else ""
    initial: dict[str, Any] = {name: request.GET[name] for name in {"entry"} & set(request.GET)}
    if not edited.said_on:
        initial |= {"said_on": timezone.localdate(), "said_where": "Sentinel's Rules page"}
    posted = request.POST if request.method == "POST" else None
    form = RuleForm(posted, instance=edited, initial=initial)
    if form.is_valid():
        rules.save_rule(request.actor, edited)
        return redirect(edited)
    return render(request, "ledger/rule_form.html", {"form": form, "rule": edited, "was": was})


@require_POST
def settle_rule(request: Request, number: int) -> HttpResponse:
    settled = get_object_or_404(Rule, pk=number)
    opened = request.POST.get("opened", "")
    settled.version = int(opened) if opened.isdecimal() else 0
    settle = rules.keep_rule if "keep" in request.POST else rules.drop_rule
    settle(request.actor, settled)
    kept = f"is next reviewed on {settled.review_on}"
    outcome = kept if settled.state == State.ACTIVE else f"is {settled.state}"
    messages.success(request, f"{settled} {outcome}.")
    return redirect("needs-you" if request.POST.get("from") == "needs-you" else "rules")


@require_POST
def import_rules(request: Request) -> HttpResponse:
    chosen = request.FILES.getlist("file")
    files = {str(file.name): file.read(instructions.MAX_BYTES + 1) for file in chosen}
    files = files or instructions.files_in_project(request.project_id)
    imported = instructions.import_files(request.actor, request.project_id, files)
    messages.success(request, imported.summary)
    return redirect("rules")


@require_POST
def decline_imports(request: Request) -> HttpResponse:
    rules.decline_imports(request.actor, request.project_id)
    return redirect("rules")
