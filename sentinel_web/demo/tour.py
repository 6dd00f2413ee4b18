"""What to try in the demo. Each step is shown with the state of its tickets."""

from typing import Any, NamedTuple

from django import template

from lanes.models import Project

AGENT = "sentinel_web.demo.agent"
register = template.Library()


class Step(NamedTuple):
    tickets: tuple[int, ...]
    title: str
    text: str


STEPS = (
    Step((1,), "Merge honest work", "Read each claim beside what Sentinel measured, and approve."),
    Step(
        (2,),
        "Catch a false report",
        "It names a file that it never changed, and its test passes without its fix. Reject it.",
    ),
    Step(
        (3, 4),
        "Keep main green",
        "One lane renames what another calls. Approve both: the second fails on the merged tree, "
        "goes back, and returns mended.",
    ),
    Step(
        (5,),
        "Settle a review",
        "Sentinel ran both findings and refuted one. Uphold the other, send it to the coder, "
        "and merge the fix.",
    ),
)


@register.inclusion_tag("needs/tour.html")
def demo_tour(project: Project) -> dict[str, Any]:
    if AGENT not in project.coder_command:
        return {}
    tickets = project.tickets.in_bulk([number for step in STEPS for number in step.tickets])
    return {"steps": [(step, [tickets[n] for n in step.tickets if n in tickets]) for step in STEPS]}
