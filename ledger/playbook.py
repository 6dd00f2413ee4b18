"""The skills that each role is handed at its start."""

from pathlib import Path

from django.db import transaction

from ledger.actors import Actor
from ledger.models import Skill
from ledger.models.versioned import in_project
from ledger.versions import save_version

# One file for each skill, named ROLE-anything.md, with its name as the first line.
SHIPPED = Path(__file__).with_name("skills")


def playbook_prompt(project_id: int | None, role: str) -> str:
    """A section for a prompt, or "" if the role has no skills."""
    skills = Skill.objects.filter(in_project(project_id), in_use=True, role__in=("", role))
    sections = [f"### {s.name} ({s}, version {s.version})\n\n{s.text}" for s in skills]
    return "\n\n".join(["## Playbook", *sections]) if sections else ""


@transaction.atomic
def save_skill(actor: Actor, skill: Skill) -> None:
    actor.must_be_person("change the playbook")
    save_version(actor, skill, "Changed" if skill.pk else "Added")


def install_skills(using: str, **_: object) -> None:
    """Run after every migration. It never touches a skill that is there already."""
    for file in sorted(SHIPPED.glob("*.md")):
        heading, text = file.read_text(encoding="utf-8").split("\n", 1)
        content = {"name": heading.lstrip("# "), "text": text.strip(), "version": 1}
        content["role"] = file.stem.partition("-")[0]
        Skill.objects.using(using).get_or_create(shipped=file.stem, defaults=content)
