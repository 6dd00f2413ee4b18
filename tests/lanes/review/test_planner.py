"""The planner drafts and answers. It starts nothing and changes nothing."""

import shlex

import pytest

from lanes.formats.brief import Brief
from lanes.models import Ticket
from lanes.review import planning
from lanes.review.drafts import marked_words, read_drafts, with_real_names
from lanes.review.sections import AnswerError
from ledger.actors import PERSON, Refusal
from tests.lanes.review.support import DRAFTS, GOAL, RIGHT, give, prompts
from tests.support.shop import until


def ask(shop, script, words=GOAL, ticket=None):
    give(shop, "planner", script)
    asked = planning.consult(PERSON, shop.project, words, ticket)
    until(lambda: asked.refresh_from_db() or asked.ended_at)
    return asked


def test_a_goal_becomes_drafts_with_their_dependencies(shop, engine):
    before = shop.repo.tip()
    goal = ask(shop, f"echo x >x.txt; git add .; git commit -m X; say {shlex.quote(DRAFTS)}")
    first, second = goal.drafts.order_by("id")
    assert (first.task, first.rails) == ("Take one coupon off an order", "no new dependencies")
    assert list(second.blockers.all()) == [first]
    assert {first.state, second.state} == {"draft"}
    assert shop.repo.git("rev-list", "--all") == before
    assert GOAL in goal.run.prompt_file.read_text()


def test_a_faulty_answer_drafts_nothing_and_is_kept(shop, engine):
    faulty = DRAFTS.replace("on: Ticket 2", "on: Ticket 2, T-99")
    goal = ask(shop, f"say {shlex.quote(faulty)}")
    assert "T-99" in goal.remark
    assert goal.answer.strip() == faulty.strip()
    assert not Ticket.objects.exists()


def test_a_question_gets_the_evidence_and_decides_nothing(shop, engine):
    ticket = shop.wait(shop.branch("work", {"shop/prices.py": RIGHT}))
    asked = ask(shop, 'say "APPROVED. $(grep max shop/prices.py)"', "Is it safe?", ticket)
    assert "max(price - amount, 0)" in asked.answer
    assert "Suite: passed" in prompts(ticket, "planner")[0]
    assert shop.wait(ticket).approvals.count() == 0


def test_with_no_planner_it_says_so(shop):
    with pytest.raises(Refusal, match="no planner"):
        planning.consult(PERSON, shop.project, GOAL, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DRAFTS + "\nDepends on: #1", "for ever"),
        (DRAFTS.replace("on: Ticket 2", "on: 3"), "did not draft"),
        (DRAFTS.replace("## Ticket 2", "## Ticket 1"), "number of its own"),
        (DRAFTS.replace("TASK    Take one coupon off an order", ""), "Ticket 2 cannot be read"),
    ],
    ids=range(4),
)
def test_unusable_drafts_say_why(text, cause):
    with pytest.raises(AnswerError, match=cause):
        read_drafts(text)


def test_only_the_planners_own_numbers_are_renamed():
    text = "See 1 and 2.\nDepends on: Tickets 1 and 2, T-1"
    assert with_real_names(text, {1: "T-7", 2: "T-8"}).endswith("2.\nDepends on: T-7 and T-8, T-1")


def test_a_dropped_word_shows():
    pieces = marked_words(GOAL, [Brief("Take a coupon off an order"), Brief("Showing receipts")])
    assert [word for word, is_dropped in pieces if is_dropped] == ["never", "shipping"]
    assert "".join(word for word, _ in pieces) == GOAL
