import pytest
from django.urls import reverse

from ledger.actors import Refusal
from ledger.models import Entry, Skill
from ledger.models.versioned import ROLES
from ledger.playbook import install_skills, playbook_prompt, save_skill
from tests.ledger.support import CODER


def test_each_role_starts_with_its_own_skills(database):
    prompts = {role: playbook_prompt(1, role) for role in ROLES}
    assert all(prompt.startswith("## Playbook\n\n### ") for prompt in prompts.values())
    assert len(set(prompts.values())) == len(ROLES)


def test_a_note_is_promoted_only_when_the_person_saves(person, project):
    note = {"text": "Run <b>migrate</b> first.", "source": "N-4"}
    form = person.get(reverse("new-skill"), note).text
    assert "Run &lt;b&gt;migrate" in form and 'value="N-4"' in form and not Entry.objects.exists()
    saved = note | {"name": "Migrate", "role": "coder", "project_id": project.pk, "in_use": "on"}
    assert "<b>" not in person.post(reverse("new-skill"), saved, follow=True).text
    assert note["text"] in playbook_prompt(project.pk, "coder")
    assert note["text"] not in playbook_prompt(2, "coder") + playbook_prompt(1, "planner")
    with pytest.raises(Refusal):
        save_skill(CODER, Skill(name="x", text="y"))


def test_an_edit_of_a_shipped_skill_is_versioned_and_survives_an_upgrade(person):
    skill = Skill.objects.get(role="planner")
    edited = {"name": skill.name, "text": "One ticket.", "role": "planner", "opened": 1}
    page = person.post(reverse("edit-skill", args=[skill.pk]), edited, follow=True).text
    assert "<del>" in page and "Version 2" in page
    install_skills("default")
    assert playbook_prompt(1, "planner") == ""
    assert "Not handed out" in person.get(reverse("playbook")).text
