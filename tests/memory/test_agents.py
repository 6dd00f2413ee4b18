import pytest

from lanes.actions.notes import findings_in, paths_for
from lanes.models import Run
from lanes.tools.knowledge import note, propose_rule, recall
from ledger.actors import PERSON
from ledger.models import Rule
from ledger.rules import drop_rule
from memory.notes import withdraw
from tests.memory.support import noted

DIFF = "The fix:\n```diff\n- old\n+ new\n```"
CHANGED = ["a.py", "shop/data.py", "src/shop/tax.py"]


@pytest.fixture
def run(shop):
    return Run.objects.create(project=shop.project, role="coder", agent="command")


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("One.\nAnd on.", ["One.\nAnd on."]),
        ("• One.\n• Two.", ["One.", "Two."]),
        ("  1. One.\n  2. Two.\n     - Its part.", ["One.", "Two.\n   - Its part."]),
        ("**Key findings:**\n\n- One.\n- None", ["One."]),
        ("It is slow.\n- One.", ["It is slow.", "One."]),
        (f"- {DIFF}\n- Two.", [DIFF, "Two."]),
    ],
)
def test_a_report_gives_a_note_for_each_finding(text, findings):
    assert findings_in(text) == findings


@pytest.mark.parametrize(
    ("finding", "paths"),
    [
        ("`shop/data.py:4` caches.", ["shop/data.py"]),
        ("See data.py.", ["shop/data.py"]),
        ("See shop/tax.py.", ["src/shop/tax.py"]),
        ("Unlike a.py, lib/data.py is generated.", ["a.py", "lib/data.py"]),
        ("Read and/or write /etc/app/a.conf, as https://example.com/a.html says.", CHANGED),
    ],
)
def test_a_note_is_about_the_files_that_it_names(finding, paths):
    assert paths_for(finding, CHANGED) == paths


def test_recall_tells_an_agent_which_notes_are_guesses(run):
    noted("A retried webhook charges the card twice.", "The card is blue.", project=run.project_id)
    _, best, guess = recall(run, "webhook charges card twice").splitlines()
    assert ("less likely" in best, "less likely" in guess) == (False, True)
    assert recall(run, "menus") == "No note bears on that."


def test_an_agent_is_told_when_the_person_has_turned_its_words_down(run):
    assert note(run, "Floats are fine.") == "Kept as N-1."
    withdraw(PERSON, run.project_id, 1)
    assert note(run, "Floats are fine.").startswith("Not kept: N-1")
    assert propose_rule(run, "Use floats.", "Simple.").startswith("Proposed.")
    drop_rule(PERSON, Rule.objects.get())
    assert propose_rule(run, "Use floats.", "Simple.").endswith("is declined.")
