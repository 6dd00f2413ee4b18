from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import Truncator

from ledger.forms import SkillForm
from ledger.http import Request
from ledger.models import Skill
from ledger.models.versioned import ROLES, in_project
from ledger.playbook import save_skill
from ledger.views.rules import history_of


def playbook(request: Request) -> HttpResponse:
    skills = list(Skill.objects.filter(in_project(request.project_id)))
    by_role = [(role, [skill for skill in skills if skill.role == role]) for role in ("", *ROLES)]
    return render(request, "ledger/playbook.html", {"by_role": by_role})


def skill(request: Request, number: int) -> HttpResponse:
    shown = get_object_or_404(Skill, pk=number)
    return render(request, "ledger/skill.html", {"skill": shown, **history_of(shown)})


def edit_skill(request: Request, number: int | None = None) -> HttpResponse:
    """A note or a finding is promoted by a link with `text` and `source`. The person saves it."""
    edited = get_object_or_404(Skill, pk=number) if number else promoted(request)
    form = SkillForm(request.POST if request.method == "POST" else None, instance=edited)
    if form.is_valid():
        save_skill(request.actor, edited)
        return redirect(edited)
    return render(request, "ledger/skill_form.html", {"form": form, "skill": edited})


def promoted(request: Request) -> Skill:
    text, source = request.GET.get("text", "").strip(), request.GET.get("source", "")
    name = Truncator(text.partition("\n")[0]).chars(60)
    role = request.GET.get("role", "coder")
    return Skill(name=name, text=text, source=source, role=role, project_id=request.project_id)
