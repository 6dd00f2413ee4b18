"""Each way in which a run can end is told apart, and no work is lost by any of them."""

import os
import signal

import psutil
import pytest

from lanes.actions.steering import reject, send_message, stop_ticket
from lanes.agents import Progress
from lanes.engine import watch
from lanes.engine.outcome import read_outcome
from lanes.models import QuotaStop, Run
from lanes.workspace.steps import Exit, How
from ledger.actors import PERSON
from tests.support.shop import row, until

pytestmark = pytest.mark.usefixtures("engine")


@pytest.mark.parametrize(
    ("script", "ending", "remark"),
    [
        ("printf '## Status\\nBLOCKED no spec' >$SENTINEL_REPORT", "blocked", "no spec"),
        ("sentinel lane blocked 'no database'", "blocked", "no database"),
        ("sentinel lane decision 'cents or euros?'", "needs_decision", "cents or euros?"),
        ("echo it broke; exit 3", "crashed", "exited with 3.\nit broke"),
    ],
)
def test_a_lane_that_does_not_complete_halts_with_its_reason(shop, script, ending, remark):
    ticket = shop.wait(shop.start(script), "halted")
    assert (ticket.ending, ticket.audit) == (ending, None)
    assert remark in ticket.remark
    assert shop.entries(ticket, "ending")[0].data["ending"] == ending


def test_exit_0_without_a_report_is_not_completion(shop):
    ticket = shop.wait(shop.start("echo 1 >a.txt; commit"))
    assert (ticket.ending, ticket.audit.verdict) == ("crashed", "unknown")
    assert "was not written" in row(ticket, "Report")["measured"]


def test_a_report_that_is_a_link_is_not_followed(shop, home):
    secret = home.state / "secret-key"
    ticket = shop.wait(shop.start(f"echo 1 >a.txt; commit; ln -s {secret} $SENTINEL_REPORT"))
    assert "is a link" in row(ticket, "Report")["measured"]
    assert ticket.reports.get().text == ""


def test_a_failed_checkout_does_not_blame_the_setup_command(shop, person):
    shop.set(setup_command="true", copied_files="missing.env")
    ticket = shop.wait(shop.start(""), "halted")
    page = person.get(ticket.get_absolute_url()).text
    assert "missing.env is on the list of files to copy" in page
    assert "Change the setup command" not in page


def test_a_failed_setup_is_called_that_and_runs_again_on_resume(shop, person):
    shop.set(setup_command='test -e "$CUES/mended" || { echo no such package; exit 1; }')
    ticket = shop.wait(shop.start("echo 1 >a.txt; report"), "halted")
    assert ticket.ending == "setup_failed"
    assert "no such package" in ticket.remark
    assert "Change the setup command" in person.get(ticket.get_absolute_url()).text
    shop.cue("mended")
    send_message(PERSON, ticket, "")
    assert shop.wait(ticket).audit.verdict == "passed"


def test_a_result_is_kept_when_the_agent_then_hangs(shop, monkeypatch):
    monkeypatch.setattr(watch, "LINGER_AFTER_REPORT_SECONDS", 0.1)
    ticket = shop.wait(shop.start("echo 1 >a.txt; report; sleep 999"))
    assert (ticket.ending, ticket.audit.verdict) == ("complete", "passed")


def test_a_question_is_kept_when_the_agent_then_hangs(shop, monkeypatch):
    monkeypatch.setattr(watch, "LINGER_AFTER_REPORT_SECONDS", 0.1)
    ticket = shop.wait(shop.start("sentinel lane decision which; sleep 999"), "halted")
    assert (ticket.ending, ticket.remark) == ("needs_decision", "which")


def test_stop_ends_every_descendant_and_keeps_uncommitted_work(shop):
    script = "echo unsaved >a.txt; sleep 9991 & setsid sleep 9991 & echo ready; wait"
    ticket = shop.wait_for_output(shop.start(script), "ready")
    sleepers = until(lambda: len(found := running("9991")) == 2 and found)
    stop_ticket(PERSON, ticket)
    assert shop.wait(ticket, "halted").ending == "stopped"
    assert not any(process.is_running() for process in sleepers)

    reject(PERSON, ticket, "")
    shop.wait_for_teardown(ticket)
    kept = shop.entries(ticket, "teardown")[0].body.split()[-1]
    shop.repo.git("gc", "--quiet", "--prune=now")
    assert shop.repo.git("show", f"{kept}:a.txt") == "unsaved"
    assert not ticket.runs.get().root.exists()


def running(argument):
    everything = psutil.process_iter(["cmdline"])
    return [process for process in everything if process.info["cmdline"] == ["sleep", argument]]


def test_a_killed_command_is_followed_by_a_fresh_one_with_the_diff_on_disk(shop):
    script = "if told 'Earlier work'; then report; else echo 1 >>a.txt; exec sleep 9992; fi"
    ticket = shop.start(script)
    os.kill(until(lambda: running("9992"))[0].pid, signal.SIGKILL)
    assert shop.wait(ticket).audit.verdict == "passed"
    assert [run.ending for run in ticket.runs.all()] == ["crashed", "complete"]
    assert shop.repo.git("show", f"{ticket.head}:a.txt") == "1"


def test_restarts_are_capped(shop):
    ticket = shop.wait(shop.start("kill -9 $$"), "halted")
    assert (ticket.ending, ticket.runs.count()) == ("crashed", 4)


def test_a_handoff_reaches_the_successor(shop):
    script = """
        if told 'Remaining: only the report'; then report; exit; fi
        sentinel lane handoff '' 'x' && exit 9
        echo 1 >a.txt; sentinel lane handoff 'a.txt' 'only the report'
    """
    ticket = shop.wait(shop.start(script))
    assert [run.ending for run in ticket.runs.all()] == ["handed_off", "complete"]


def test_exit_0_after_a_rate_limit_pauses_the_account_until_it_is_lifted(shop):
    script = "if told 'Earlier work'; then echo 1 >a.txt; report; else echo \"$LIMIT\"; fi"
    shop.set(variables=f"{shop.project.variables}\nLIMIT=You've hit your usage limit.")
    ticket = shop.wait(shop.start(script), "paused")
    other = shop.start("echo 2 >b.txt; report")
    shop.wait_for(other, lambda: "Out of quota" in other.remark)
    assert (ticket.ending, ticket.audit) == ("out_of_quota", None)

    QuotaStop.objects.update(until=ticket.changed_at)
    assert shop.wait(ticket).audit.verdict == shop.wait(other).audit.verdict == "passed"


@pytest.mark.parametrize(
    ("ended", "ending"),
    [
        (Exit(How.TIMED_OUT, "agent"), "cap_reached"),
        (Exit(How.STALLED, "agent"), "stalled"),
        (Exit(How.STALLED, "agent", slept=600), "interrupted"),
        (Exit(How.EXITED, "agent", 1, slept=600), "interrupted"),
        (Exit(How.LOST), "crashed"),
    ],
)
def test_what_the_supervisor_saw_decides_the_ending(shop, ended, ending):
    run = Run(pk=999, project=shop.project, role="coder", agent="command")
    outcome = read_outcome(run, ended, Progress())
    assert (outcome.ending, outcome.has_finished, outcome.slept) == (ending, False, ended.slept)
