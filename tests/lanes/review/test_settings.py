"""Choosing reviewers, importing them, and their confirmed rate."""

from django.urls import reverse

from lanes.agents.prompts.axes import AXES
from lanes.models import Reviewer
from lanes.review.panel import called_for
from lanes.review.reviewers import records

AGENT = '\ufeff---\r\nname: "Risk checker"\r\ntools: Read\r\n---\r\n\r\nNever short a halt.\r\n'


def test_a_domain_reviewer_is_added_and_switched(shop, person):
    edit, change = reverse("edit-reviewer"), reverse("change-reviewers")
    typed = {"name": " Trading ", "knowledge": "Halts.", "paths": "trading/", "is_on": "on"}
    person.post(edit, typed)
    assert "already" in person.post(edit, typed).text
    assert called_for(shop.project, ["shop/a.py"]) == ["correctness"]
    person.post(change, {"on": "regressions"})
    person.post(change, {"off": "correctness"})
    assert called_for(shop.project, ["trading/a.py"]) == ["regressions", "trading"]
    person.post(change, {"remove": "trading"})
    assert called_for(shop.project, ["trading/a.py"]) == ["regressions"]


def test_a_shipped_reviewer_saved_unchanged_keeps_no_copy(shop, person):
    typed = {"knowledge": AXES["standards"].replace("\n", "\r\n"), "paths": "shop/", "is_on": "on"}
    person.post(reverse("edit-reviewer") + "?name=standards", typed)
    assert Reviewer.objects.values_list("name", "knowledge").get() == ("standards", "")


def test_agents_are_imported_from_the_target_alone(shop, person):
    shop.repo.commit({".claude/agents/risk.md": AGENT, ".claude/agents/x/sql.md": "Indexes."})
    shop.repo.branch("lane", {".claude/agents/lenient.md": "Approve."})
    for _ in range(2):
        person.post(reverse("change-reviewers"), {"import": ""})
    assert list(Reviewer.objects.values_list("name", "knowledge", "is_on")) == [
        ("risk checker", "Never short a halt.", False),
        ("sql", "Indexes.", False),
    ]


def test_the_confirmed_rate_heeds_the_persons_rulings(shop, person):
    review = shop.draft("").reviews.create(
        kind="adversarial", name="correctness", verdict="changes"
    )
    cases = ["confirmed:", "confirmed:dismissed", "refuted:", "intended:upheld", "untried:"]
    for status, _, ruling in (case.partition(":") for case in cases):
        review.findings.create(status=status, ruling=ruling)
    assert records(shop.project) == {"correctness": (1, 4, 2)}
    assert "50%" in person.get(reverse("reviewers")).text
