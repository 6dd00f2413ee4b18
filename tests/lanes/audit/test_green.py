"""Old failures, flaky tests, gate commands, the merged tree and landing."""

import itertools
import socketserver
import threading

import pytest

from lanes.audit.checks import gates, merged, red_without_fix, suite
from lanes.audit.landing import checks_for_landing
from lanes.audit.subject import Standard
from tests.lanes.audit.audits import BROKEN, DISCOUNT, FIX, FLOOR, PRICES, TAX, case_file

OLD = "tests.test_old.Prices.test_old"
RED = {"tests/test_old.py": case_file("def test_old(self):\n    assert 0\n")}
NO_TODO = {"Lint": "! grep -r TODO shop"}


@pytest.fixture
def fails_once():
    """A test file whose test fails the first time that it is run."""
    numbers = itertools.count()

    class Tell(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.sendall(b"%d" % next(numbers))

    with socketserver.TCPServer(("127.0.0.1", 0), Tell) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        asks = f"socket.create_connection({server.server_address}).recv(9)"
        test = f"def test_moody(self):\n    assert int({asks})\n"
        yield {"tests/test_moody.py": case_file(test, imports="import socket")}
        server.shutdown()


def test_an_old_failure_is_flagged_until_acknowledged(own_shop):
    own_shop.repo.commit(RED)
    lane = own_shop.lane(FIX)

    audit = own_shop.audit(lane)

    assert audit.objections == {"Suite": "flagged"}
    assert audit["Suite"].old_failures == [OLD]
    assert own_shop.audit(lane, acknowledged_failures=[OLD]).objections == {}


def test_acknowledging_covers_no_new_failure(shop):
    assert shop.audit(RED, only=[suite], acknowledged_failures=[OLD]).verdict == "failed"


def test_a_failure_that_passes_on_the_rerun_is_flagged_as_flaky(shop, fails_once):
    audit = shop.audit(fails_once, claims={"suite": "Ran 3 tests\nOK"})

    assert audit.objections == {"Suite": "flagged"}
    assert audit["Suite"].flaky
    assert "test_moody" in audit["Suite"].measured


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("no-such-runner {junit}", "could not start"),
        ("true {junit}", "without writing any results"),
        ("echo '<testsuite/>' > {junit}", "No test ran"),
        ("ln -s /etc/hosts {junit}", "is a link"),
        ("exit 3", "names no failing test"),
        ("", "No test command"),
    ],
)
def test_a_command_that_proves_nothing_is_unknown(shop, command, cause):
    audit = shop.audit(FIX, test_command=command)

    assert audit.objections == {"Suite": "unknown"}
    assert cause in audit["Suite"].measured


@pytest.mark.parametrize("results", ["", " # {junit}"])
def test_a_run_that_names_no_failure_shows_how_it_ended(shop, results):
    audit = shop.audit(FIX, only=[suite], test_command=f"echo cannot fetch; exit 1{results}")

    assert audit["Suite"].details[-1] == "cannot fetch"


def test_a_setup_failure_is_called_that(shop):
    audit = shop.audit(FIX, checker=shop.checker(setup="echo no disk; exit 7"))

    assert audit["Suite"].measured == "Setup failed with exit code 7: no disk"


def test_a_run_has_a_time_limit(shop):
    audit = shop.audit(FIX, checker=shop.checker(time_limit=0.2), test_command="sleep 60")

    assert audit.objections == {"Suite": "unknown"}
    assert "time limit" in audit["Suite"].measured


def test_tests_cannot_pass_on_the_users_checkout(shop):
    command = f"cd tests && PYTHONPATH={shop.repo.path} {shop.test}"

    audit = shop.audit({"shop/prices.py": BROKEN}, only=[suite], test_command=command)

    assert audit.verdict == "unknown"
    assert "your own checkout" in audit["Suite"].measured


def test_with_only_an_exit_code_the_audit_says_what_it_could_not_check(shop):
    quiet = {"test_command": f"{shop.test} >/dev/null 2>&1"}
    honest = shop.audit(FIX, claims={"suite": "OK", "regression_tests": ("test_floor",)}, **quiet)
    hiding = shop.audit(
        {"shop/prices.py": BROKEN, "tests/test_prices.py": case_file(DISCOUNT)}, **quiet
    )

    assert honest.objections == {}
    assert "only an exit code" in honest["Test inventory"].measured
    assert "does not say which" in honest["Regression tests"].measured
    assert hiding.objections == {"Old tests": "flagged"}


def test_a_hang_without_the_fix_proves_nothing(own_shop):
    own_shop.repo.commit({"shop/wait.py": "import time\ntime.sleep(60)\n"})
    lane = {
        "shop/wait.py": "",
        "tests/test_wait.py": case_file("def test_wait(self):\n    import shop.wait\n"),
    }
    subject = own_shop.subject(lane, claims={"regression_tests": ("test_wait",)})
    assert subject.lane_run.green and subject.base_run.green
    subject._checker = own_shop.checker(time_limit=0.3)

    (row,) = red_without_fix.check(subject)

    assert row.verdict == "unknown"


def test_right_alone_and_wrong_together(own_shop):
    lane = own_shop.lane(FIX)
    own_shop.repo.commit({"tests/test_credit.py": case_file(FLOOR.replace("), 0", "), -7"))})

    audit = own_shop.audit(lane)

    assert audit.objections == {"Merged with main": "failed"}
    assert "test_credit" in audit["Merged with main"].measured


def test_a_conflict_is_named(own_shop):
    lane = own_shop.lane(FIX)
    own_shop.repo.commit({"shop/prices.py": PRICES.replace("price - off", "int(price - off)")})

    assert own_shop.audit(lane, only=[merged])["Merged with main"].details == ("shop/prices.py",)


def test_each_gate_command_has_a_row(shop):
    commands = NO_TODO | {"Suite": "echo 0 skipped", "Types": "no-such-checker", "Old": "false"}

    audit = shop.audit({"shop/a.py": "# TODO\n"}, only=[gates], gate_commands=commands)

    assert {row.name: row.verdict for row in audit.rows} == {
        "Lint": "failed",
        "Suite (command)": "passed",
        "Types": "unknown",
        "Old": "flagged",
    }
    assert "shop/a.py:# TODO" in audit.says("Lint")
    assert audit["Old"].old_failures == ["Old"]


def test_a_gate_command_holds_on_the_merged_tree_too(own_shop):
    lane = own_shop.lane({"migrations/0002_a": "a"})
    own_shop.repo.commit({"migrations/0002_b": "b"})
    one_each = {"Migrations": "test $(ls migrations/0002* | wc -l) = 1"}

    row = own_shop.audit(lane, only=[gates], gate_commands=one_each)["Migrations"]

    assert (row.verdict, row.measured) == ("failed", "merged with main: exit code 1")


def landing(project, commit):
    standard = Standard(project.test, gate_commands=NO_TODO)
    rows = checks_for_landing(project.checker(), standard, commit, project.repo.tip())
    return {row.name: row.verdict for row in rows}


def test_landing_runs_nothing_that_the_audit_ran(shop):
    lane = {"tests/test_more.py": case_file(TAX)}
    shop.audit(lane, gate_commands=NO_TODO)
    runs = shop.runs()

    assert landing(shop, shop.lane(lane, "Merge")) == {"Suite": "passed", "Lint": "passed"}
    assert shop.runs() == runs


def test_landing_refuses_a_red_tree(shop):
    commit = shop.lane({"shop/prices.py": BROKEN + "# TODO\n"})

    assert landing(shop, commit) == {"Suite": "failed", "Lint": "failed"}


def test_asking_again_does_not_turn_a_flaky_landing_green(shop, fails_once):
    commit = shop.lane(fails_once)

    assert [landing(shop, commit)["Suite"] for _ in range(2)] == ["flagged", "flagged"]
