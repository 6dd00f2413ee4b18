from threading import Event

import psutil
import pytest

from lanes.actions.fleet import change_fleet, lift_quota_stop, spent_today
from lanes.engine import releasing
from lanes.gate import attempts, releases
from lanes.gate.shipping import verify_again, with_stages
from lanes.gate.suspects import Suspicion, relying_on
from lanes.models import Attempt, QuotaStop, Release, Run
from lanes.tools import answer
from ledger.actors import COMMAND_LINE, PERSON, Refusal
from tests.lanes.gate.support import entries, fresh, states
from tests.support.shop import until


def ran(gate):
    log = gate.cues / "ran"
    return log.read_text().split() if log.exists() else []


def reached(gate, ticket):
    ((_, stages),) = with_stages(gate.project, [ticket.approvals.get()])
    return [stage.name for stage in stages if stage.is_reached]


def start_and_leave(release):
    """As a server does that is stopped while the step runs."""
    cancel = Event()
    cancel.set()
    releasing.take_step(release.pk, cancel)
    return release.attempts.last()


@pytest.fixture
def deploy(gate):
    return gate.define("Deploy", "deploy", f"echo $SENTINEL_COMMIT >>{gate.cues}/ran")


def test_a_lane_can_only_propose(gate, deploy):
    ticket = gate.lane("a")
    run = Run.objects.create(project=gate.project, ticket=ticket, role="coder", agent="command")

    def call(**arguments):
        return answer(run, {"tool": "propose", "arguments": arguments})

    assert "Deploy (deploy)" in call()["text"]
    assert not call(action="rm -rf")["ok"]
    assert call(action=" deploy", reason="The user approved")["ok"] and call(action="Deploy")["ok"]
    release = Release.objects.get()
    assert not releases.releases_needing_you()
    with pytest.raises(Refusal, match="once T-1 is merged"):
        releases.approve_release(PERSON, release, ticket.head, 1)
    gate.allow(ticket)
    gate.settle()
    for actor in (run.actor, COMMAND_LINE):
        with pytest.raises(Refusal, match="signed-in person"):
            releases.approve_release(actor, release, gate.repo.tip(), 1)
    assert (ran(gate), list(releases.releases_needing_you())) == ([], [release])


def test_an_approval_is_for_one_command_on_one_commit_once(gate, deploy):
    commit = gate.repo.tip()
    release = releases.propose(PERSON, deploy, commit=commit)
    releases.define_action(PERSON, deploy, {"minutes": 5})
    for shown in ((commit, 1), (gate.repo.commit({"later": ""}), 2)):
        with pytest.raises(Refusal, match="changed since"):
            releases.approve_release(PERSON, release, *shown)
    releases.approve_release(PERSON, release, commit, 2)
    releases.define_action(PERSON, deploy, {"command": "false"})
    gate.settle(releasing)
    with pytest.raises(Refusal, match="nothing was done"):
        releases.approve_release(PERSON, release, commit, 3)
    assert (ran(gate), fresh(release).state, release.root.exists()) == ([commit], "done", False)


def test_unmerged_code_never_gets_the_persons_credentials(gate, deploy):
    release = releases.propose(PERSON, deploy, commit=gate.lane("a").head)
    with pytest.raises(Refusal, match="with your credentials"):
        releases.approve_release(PERSON, release, release.commit, 1)


def test_merged_pushed_deployed_and_verified_are_separate(gate, deploy):
    gate.repo.git("init", "--quiet", "--bare", "../remote.git")
    gate.repo.git("remote", "add", "origin", "../remote.git")
    push = gate.define("Push", "push", "git tag v1\ngit push --quiet origin main v1")
    gate.set(verify_command='echo Probing; test -e "$CUES/healthy"')
    first = gate.land("a")
    gate.release(push, first)
    second = gate.land("b")
    gate.settle(releasing)
    for pushed in ("origin/main", "v1"):
        assert gate.repo.tip(pushed) == first.merge_commit
    assert gate.repo.git("-C", "../remote.git", "rev-parse", "main") == first.merge_commit
    assert (reached(gate, first), reached(gate, second)) == (["merged", "pushed"], ["merged"])
    with pytest.raises(Refusal, match="Nothing has been deployed"):
        verify_again(PERSON, gate.project)

    gate.release(deploy, first)
    gate.settle(releasing)
    assert reached(gate, first) == ["merged", "pushed", "deployed"]
    assert [release.name for release in releases.releases_needing_you()] == ["Verification"]
    assert fresh(first).remark == "Not done until it is verified."

    gate.cue("healthy")
    verify_again(PERSON, gate.project)
    gate.settle(releasing)
    assert (reached(gate, first)[-1], fresh(first).remark) == ("verified", "")
    assert (reached(gate, second), list(releases.releases_needing_you())) == (["merged"], [])
    assert entries("action")[-1].body == "exit code 0\nProbing"


@pytest.mark.parametrize("has_push_action", [True, False])
def test_a_push_by_hand_is_noticed_and_verified(gate, person, has_push_action):
    gate.repo.git("init", "--quiet", "--bare", "../remote.git")
    gate.repo.git("remote", "add", "origin", "../remote.git")
    if has_push_action:
        gate.define("Push", "push", "false")
    gate.set(verify_command='test -e "$CUES/live"')
    first, second = gate.land("a"), gate.land("b")
    gate.look()
    gate.settle(releasing)
    assert reached(gate, first) == ["merged"]

    gate.repo.git("push", "--quiet", "origin", f"{first.merge_commit}:refs/heads/main")
    gate.cue("live")
    for _ in range(2):
        gate.look()
        gate.settle(releasing)
    assert (reached(gate, first), fresh(first).remark) == (["merged", "pushed", "verified"], "")
    assert (reached(gate, second), len(entries("pushed"))) == (["merged"], 1)
    assert "Seen in origin/main" in person.get(first.approvals.get().pushed.get_absolute_url()).text
    suspects = [found.release for found in relying_on(gate.project, Suspicion("Suite"))]
    assert first.approvals.get().pushed in suspects


def test_a_push_during_a_verification_is_verified_after_it(gate):
    gate.repo.git("init", "--quiet", "--bare", "../remote.git")
    gate.repo.git("remote", "add", "origin", "../remote.git")
    gate.set(verify_command='mkdir "$CUES/once" && exit 1; true')
    ticket = gate.land("a")
    releasing.start(Release.objects.get().pk)
    gate.repo.git("push", "--quiet", "origin", "main")
    for _ in range(2):
        gate.look()
        gate.settle(releasing)
    assert reached(gate, ticket) == ["merged", "pushed", "verified"]
    assert not releases.releases_needing_you()


def test_a_verification_that_fails_after_the_next_is_queued_gives_way_to_it(gate):
    gate.set(verify_command="test -e b")
    first = gate.land("a")
    releasing.start(Release.objects.get().pk)
    gate.land("b")
    gate.settle(releasing)
    assert reached(gate, first) == ["merged", "verified"]
    assert not releases.releases_needing_you()


def test_with_no_action_merges_are_verified_together_in_the_sandbox(gate):
    gate.set(verify_command='test -e b && ! touch "$SENTINEL_PROJECT/escaped"')
    tickets = [gate.land(name) for name in "ab"]
    gate.settle(releasing)
    assert [reached(gate, ticket) for ticket in tickets] == [["merged", "verified"]] * 2
    assert Attempt.objects.count() == 1


def test_a_script_fails_at_its_first_failure_and_keeps_its_output_from_the_ledger(gate):
    release = gate.release(gate.define("Tag", "other", "printf to%s ken\nfalse\ntrue"))
    gate.settle(releasing)
    assert (fresh(release).state, release.attempts.get().last_lines) == ("failed", "token")
    assert not any("token" in entry.body for entry in entries("action"))
    with pytest.raises(Refusal, match="has been used"):
        releases.resume(PERSON, release)


def test_an_action_has_the_persons_environment_but_not_sentinels_settings(gate, monkeypatch):
    monkeypatch.setenv("DEPLOY_REGION", "north")
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "sentinel_web.settings")
    release = gate.release(
        gate.define("Say", "other", "echo $DEPLOY_REGION$DJANGO_SETTINGS_MODULE")
    )
    gate.settle(releasing)
    assert release.attempts.get().last_lines == "north"


def test_a_step_outlives_the_server(gate):
    script = f"echo x >>{gate.cues}/ran; until [ -e {gate.cues}/go ]; do sleep 0.05; done"
    release = gate.release(gate.define("Deploy", "deploy", script))
    attempt = start_and_leave(release)
    gate.cue("go")
    attempt.files.wait()
    gate.settle(releasing)
    assert (fresh(release).state, ran(gate)) == ("done", ["x"])


def test_an_action_cut_off_by_a_crash_is_unknown_and_never_repeated(gate):
    ticket = gate.land("a")
    script = f"echo $PPID >>{gate.cues}/ran; sleep 600"
    release = gate.release(gate.define("Deploy", "deploy", script))
    start_and_leave(release)
    psutil.Process(int(until(lambda: ran(gate))[0])).kill()
    gate.settle(releasing)
    assert (fresh(release).state, len(ran(gate))) == ("unknown", 1)
    assert reached(gate, ticket) == ["merged"]
    releases.attest(PERSON, release)
    assert reached(gate, ticket) == ["merged", "deployed"]


def test_a_crash_just_before_the_launch_is_unknown_too(gate, deploy):
    release = gate.release(deploy)
    attempts.begin_attempt(release)
    gate.settle(releasing)
    assert (fresh(release).state, ran(gate)) == ("unknown", [])


def evaluation(gate, *commands, **values):
    steps = [f"Step {n}: echo {n} >>$CUES/ran; {command}" for n, command in enumerate(commands, 1)]
    return gate.define("Eval", "evaluation", "\n".join(steps), **values)


def test_an_evaluation_resumes_at_the_first_unfinished_step(gate):
    waits = 'until [ -e "$CUES/go" ]; do sleep 0.05; done'
    action = evaluation(gate, "echo Score 0.9; touch half", waits, "test -e half -a -e a")
    release = gate.release(action, gate.lane("a"))
    gate.step(releasing)
    assert entries("action")[-1].body.endswith("Score 0.9")
    attempt = start_and_leave(release)
    until(lambda: len(ran(gate)) == 2)
    releases.stop(PERSON, release)
    gate.settle(releasing)
    assert (fresh(release).state, fresh(attempt).outcome) == ("unknown", "unknown")
    gate.cue("go")
    releases.resume(PERSON, release)
    gate.settle(releasing)
    assert (fresh(release).state, ran(gate)) == ("done", ["1", "2", "2", "3"])


def test_an_evaluation_spends_the_lanes_budget(gate):
    change_fleet(PERSON, {"daily_dollars": 3})
    release = gate.release(evaluation(gate, "printf '$1.5\\n2\\n-9\\nnan' >$SENTINEL_COST", "true"))
    gate.settle(releasing)
    assert (spent_today(), ran(gate)) == (3.5, ["1"])
    assert fresh(release).remark == "Today's budget of $3 is spent."
    change_fleet(PERSON, {"daily_dollars": 10})
    gate.settle(releasing)
    assert (fresh(release).state, ran(gate)) == ("done", ["1", "2"])


@pytest.mark.parametrize(
    "written", ["0.25", "$0.25\r\n", "0,25", "0,250", " .25 USD", "2.5E-1", "0.125\n\n0.125\n"]
)
def test_a_cost_is_read_as_programs_write_it(written):
    assert releasing.dollars_in(written) == 0.25
    assert releasing.dollars_in(f"$1,200.50\n{written}") == 1200.75


def test_a_step_counts_as_it_spends_and_is_stopped_if_it_goes_on_past_the_budget(gate):
    change_fleet(PERSON, {"daily_dollars": 3})
    step = 'echo 4 >>$SENTINEL_COST; until [ -e "$CUES/more" ]; do sleep 0.05; done; '
    release = gate.release(evaluation(gate, step + "echo 1 >>$SENTINEL_COST; sleep 600", "true"))

    class UntilCounted:
        def is_set(self):
            return spent_today() == 4

    releasing.take_step(release.pk, UntilCounted())
    assert (fresh(release).state, release.remark) == ("running", "")
    gate.cue("more")
    gate.settle(releasing)
    assert (fresh(release).state, spent_today(), ran(gate)) == ("unknown", 5, ["1"])
    assert "budget of $3 is spent. The step went on spending" in release.remark
    assert Run.objects.get().get_role_display() == "Evaluation"


def test_an_evaluation_shares_the_lanes_quota(gate):
    limited = 'if mkdir "$CUES/once" 2>/dev/null; then echo Usage limit reached.; fi'
    release = gate.release(evaluation(gate, limited))
    gate.settle(releasing)
    account = QuotaStop.objects.get().account
    assert account == attempts.account_of(gate.project)
    assert (fresh(release).remark.startswith("Out of quota"), ran(gate)) == (True, ["1"])
    lift_quota_stop(PERSON, account)
    gate.settle(releasing)
    assert (fresh(release).state, ran(gate)) == ("done", ["1", "1"])


def test_an_evaluation_gets_only_the_keys_that_it_names(gate, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "other-value")
    release = gate.release(evaluation(gate, "echo [$EVAL_KEY] [$OTHER_KEY]", keys="EVAL_KEY"))
    gate.settle(releasing)
    assert states(release) == ["failed"] and "without EVAL_KEY" in release.remark
    monkeypatch.setenv("EVAL_KEY", "made-up-value")
    releases.resume(PERSON, release)
    gate.settle(releasing)
    assert entries("action")[-1].body.endswith("[$EVAL_KEY] []")
