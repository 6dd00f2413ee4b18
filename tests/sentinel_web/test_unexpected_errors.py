"""An unexpected exception gives one line and the path of the log that has its traceback."""

import json
import os
import sys
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from django.urls import reverse

from tests.support.shop import row, until

# Runs `sentinel` with one function replaced by one that raises.
FAULTY_SENTINEL = """
import sys
from unittest import mock
from sentinel_web import boot, cli

if {needs_django}:
    boot.set_up_django()
with mock.patch({target!r}, side_effect=ValueError("first line\\nsecond line\\a")):
    sys.exit(cli.main())
"""
CAUSE = "Unexpected error (ValueError: first line second line)."


@pytest.fixture
def break_function(commands):
    def inject_fault(target, needs_django=True):
        code = FAULTY_SENTINEL.format(target=target, needs_django=needs_django)
        commands.command = [sys.executable, "-c", code]
        commands.expects_errors = True
        return commands

    return inject_fault


@pytest.fixture
def message(home):
    return f"{CAUSE} The traceback is in {home.error_log}"


def assert_logged(home):
    assert "Traceback (most recent call last)" in home.error_log.read_text()
    assert "ValueError: first line\nsecond line" in home.error_log.read_text()


def test_a_command_prints_one_line(break_function, repo, home, message):
    commands = break_function("sentinel_web.commands.audit.subject_in", needs_django=False)

    result = commands.run("audit", "--repo", repo.path, "--base", "main", "--head", "main")

    [line] = result.stderr.splitlines()
    assert line.endswith(f"sentinel audit failed. {message}")
    assert (result.returncode, result.stdout) == (os.EX_SOFTWARE, "")
    assert_logged(home)


def test_a_log_that_cannot_be_written_adds_no_traceback(break_function, home):
    home.error_log.symlink_to("/dev/full")

    [line] = break_function("sentinel_web.commands.status.run").run("status").stderr.splitlines()

    assert CAUSE in line


def test_a_failed_launch_does_not_blame_the_setup_command(
    break_function, shop, home, person, message
):
    shop.set(setup_command="true")
    server = break_function("lanes.engine.driver.launch").start()

    ticket = shop.wait(shop.start(""), "halted")

    assert (ticket.ending, ticket.remark) == ("internal_error", message)
    page = person.get(reverse("ticket", args=[ticket.pk])).text
    assert message in page and "Change the setup command" not in page
    assert server.run("ticket", "wait", ticket).returncode == 18
    [line] = server.log.read_text().splitlines()
    assert line.endswith(f"run-1 could not be launched. {message}")
    assert_logged(home)


def test_a_failed_audit_is_unknown(break_function, shop, home, message):
    break_function("lanes.engine.auditing.run_checks").start()

    ticket = shop.wait(shop.branch("mine", {"a.txt": "1"}))

    assert ticket.audit.verdict == "unknown"
    assert row(ticket, "Audit")["measured"] == f"It could not be finished. {message}"
    assert_logged(home)


def test_a_failed_baseline_is_unknown(break_function, shop, message):
    break_function("lanes.audit.job.Checker.run").start()

    baseline = until(lambda: shop.project.refresh_from_db() or shop.project.baseline)

    assert (baseline["verdict"], baseline["summary"]) == ("unknown", message)


def test_a_failed_page_names_the_log(break_function, shop, home, message):
    server = break_function("lanes.views.board.render").start()
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    browser.open(server.link).close()

    with pytest.raises(HTTPError) as failure:
        browser.open(server.origin + reverse("board"))

    with failure.value as response:
        assert (response.status, message in response.read().decode()) == (500, True)
    until(lambda: message in server.log.read_text())
    assert_logged(home)


def test_a_failed_page_tells_a_stranger_nothing(break_function, home):
    server = break_function("sentinel_web.signin.render").start()

    with pytest.raises(HTTPError) as failure:
        build_opener(ProxyHandler({})).open(f"{server.origin}/T-1")

    with failure.value as response:
        assert (response.status, str(home.root) in response.read().decode()) == (500, False)


def test_a_failed_thread_prints_one_line(break_function, home, message):
    server = break_function("lanes.workspace.doorbell.listen").start()

    until(lambda: f"A background thread failed. {message}" in server.log.read_text())

    assert_logged(home)


def test_a_failed_tool_call_answers_with_one_line(commands, home):
    commands.command, commands.expects_errors = [sys.executable, "-m", "sentinel_web.clerk"], True

    response = json.loads(commands.run("404", stdin="{}").stdout)

    assert response == {
        "ok": False,
        "text": "Unexpected error (DoesNotExist: Run matching query does not exist). "
        f"The traceback is in {home.error_log}",
    }
