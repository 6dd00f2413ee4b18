"""Paging, tags, limits and errors, as GitHub documents them."""

import time

import pytest
from jsonschema import ValidationError

from lanes.forge.interface import ForgeError, Reference
from lanes.forge.links import connect
from lanes.models import ForgeLink
from tests.support.github_server import Answer

COMMIT = "c0ffee12" * 5
FIRST = Reference("acme/shop", 1)


@pytest.fixture
def forge(github):
    github.add_issue("One")
    return connect(ForgeLink(kind="github", url=github.url, api_url=f"{github.root}/api/v3"))


def test_the_stand_in_cannot_say_what_github_would_not(github):
    operation = github.description.operation("GET", "/repos/{owner}/{repo}/issues/{issue_number}")
    assert github.description.reply(operation, 200, {"number": 1})["user"] is None
    with pytest.raises(ValidationError):
        github.description.reply(operation, 200, {"number": "one"})
    with pytest.raises(KeyError):
        github.description.reply(operation, 200, {"index": 1})


def test_what_has_not_changed_is_not_sent_again(github, forge):
    assert forge.issue(FIRST) == forge.issue(FIRST)
    github.close(1)
    assert not forge.issue(FIRST).is_open
    assert [seen.status for seen in github.seen] == [200, 304, 200]


def test_a_failure_on_a_new_page_is_seen(github, forge):
    github.page_size = 2
    for name in "ab":
        github.report(COMMIT, name, "success")
    assert [check.state for check in forge.checks(COMMIT, "main")] == ["passed"] * 2
    github.report(COMMIT, "c", "failure")
    assert [check.state for check in forge.checks(COMMIT, "main")] == ["passed", "passed", "failed"]


def test_a_review_after_a_full_page_is_seen(github, forge):
    for _ in range(100):
        github.review(1, "comment", "")
    assert len(forge.reviews(1)) == 100
    github.review(1, "changes", "")
    assert forge.reviews(1)[-1].verdict == "changes"


@pytest.mark.parametrize(
    ("status", "message", "headers", "seconds"),
    [
        (403, "API rate limit exceeded", {"x-ratelimit-remaining": 0}, 900),
        (429, "Slow down", {"retry-after": 30}, 30),
        (403, "You have exceeded a secondary rate limit.", {"x-ratelimit-remaining": 9}, 60),
    ],
)
def test_nothing_is_sent_until_a_rate_limit_ends(github, forge, status, message, headers, seconds):
    headers = headers | {"x-ratelimit-reset": int(time.time()) + 900}
    github.mishaps["GET", "/1"] = lambda answer: Answer(status, {"message": message}, headers)
    for _ in range(2):
        with pytest.raises(ForgeError, match="rate limit is reached") as raised:
            forge.issue(FIRST)
        assert seconds * 0.6 < raised.value.retry_in <= seconds + 1
    assert len(github.seen) == 1
    forge.api.quiet_until = 0
    assert forge.issue(FIRST).title == "One"


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (Answer(403, {"message": "Resource not accessible"}), "Check the token's permissions"),
        (Answer(422, {"message": "Failed", "errors": [{"message": "No commits"}]}), "No commits"),
        (Answer(307, {"message": "Moved"}), "The repository has moved"),
        (Answer(502, b"<html>"), "502: no reason given"),
        (Answer(200, b"<html>"), "does not answer as GitHub's API"),
        (None, "could not be reached"),
    ],
)
def test_an_error_names_its_cause_and_a_change_is_never_repeated(github, forge, answer, said):
    github.mishaps["POST", "/pulls"] = lambda _: answer
    with pytest.raises(ForgeError, match=said):
        forge.open_pull("work", "main", "Title", "Body")
    assert len(github.seen) == 1


def test_a_token_that_the_server_repeats_is_not_passed_on(github, forge):
    github.mishaps["GET", "/1"] = lambda _: Answer(401, {"message": f"{github.token} is revoked"})
    with pytest.raises(ForgeError, match=r"401: \(the token\) is revoked"):
        forge.issue(FIRST)


def test_only_a_success_passes(github, forge):
    conclusions = ("success", "neutral", "skipped", "cancelled", "timed_out", "action_required")
    github.runs[COMMIT] = [{"name": c, "status": "completed", "conclusion": c} for c in conclusions]
    github.runs[COMMIT].append({"name": "slow", "status": "in_progress"})
    github.report(COMMIT, "sentinel", "success")
    required = [{"context": name} for name in ("success", "sentinel", "deploy")]
    parameters = {"required_status_checks": required, "strict_required_status_checks_policy": False}
    github.rules = [{"type": "required_status_checks", "parameters": parameters}]
    assert {check.name: check.state for check in forge.checks(COMMIT, "main")} == {
        "success": "passed",
        "neutral": "skipped",
        "skipped": "skipped",
        "cancelled": "failed",
        "timed_out": "failed",
        "action_required": "waiting",
        "slow": "waiting",
        "deploy": "waiting",
    }


def test_a_workflow_between_two_jobs_is_waited_for_and_an_idle_app_is_not(github, forge):
    github.runs[COMMIT] = [{"name": "build", "status": "completed", "conclusion": "success"}]
    github.suites = [
        {"status": "in_progress", "latest_check_runs_count": 1, "app": {"name": "Actions"}},
        {"status": "queued", "latest_check_runs_count": 0, "app": {"name": "Idle"}},
    ]
    states = [check[:2] for check in forge.checks(COMMIT, "main")]
    assert states == [("build", "passed"), ("Actions", "waiting")]


def test_a_failed_job_gives_its_annotations_and_its_log_up_to_the_error(github, forge):
    run = {"id": 7, "name": "lint", "status": "completed", "conclusion": "failure"}
    github.runs[COMMIT] = [run | {"html_url": f"{github.url}/actions/runs/3/job/7"}]
    lines = ["\x1b[31mE501\x1b[0m here", "##[error]Exit code 1.", "Cleaning up"]
    github.log = "".join(f"2026-01-01T00:00:00.1234567Z {line}\n" for line in lines).encode()
    assert forge.failure_details(forge.checks(COMMIT, "main")[0]) == [
        "shop/prices.py:2: Line too long",
        "E501 here",
        "##[error]Exit code 1.",
    ]
    assert github.seen[-1] == ("GET", "/log", 200, False)
