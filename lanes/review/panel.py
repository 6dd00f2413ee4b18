"""A project's reviewers: the shipped axes, as the person has set them, and their own."""

from collections.abc import Sequence

from lanes.agents.prompts.axes import AXES, ON_BY_DEFAULT
from lanes.formats.touch import Touch
from lanes.models import Project, Reviewer


def reviewers_of(project: Project, saved: Sequence[Reviewer] | None = None) -> dict[str, Reviewer]:
    """A shipped one that was never changed has no row."""
    shipped = [Reviewer(project=project, name=name, is_on=name == ON_BY_DEFAULT) for name in AXES]
    own = project.reviewers.all() if saved is None else saved
    return {reviewer.name: reviewer for reviewer in (*shipped, *own)}


def knowledge_of(reviewer: Reviewer) -> str:
    return reviewer.knowledge or AXES.get(reviewer.name, "")


def called_for(
    project: Project, paths: Sequence[str], saved: Sequence[Reviewer] | None = None
) -> list[str]:
    def is_called(reviewer: Reviewer) -> bool:
        touch = Touch(reviewer.paths)
        return not touch.patterns or any(map(touch.allows, paths))

    panel = reviewers_of(project, saved)
    return [name for name, one in panel.items() if one.is_on and is_called(one)]
