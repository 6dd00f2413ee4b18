import io
import json
import subprocess
import sys

import pytest

from lanes.audit.terminal import MARKS, encodable
from sentinel_web.cli import main
from tests.lanes.audit.audits import BROKEN, DISCOUNT, FIX, SHOP, case_file
from tests.support.repos import QUICK_TEST, Repo


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "shop", SHOP)


@pytest.fixture
def audit(repo, home, monkeypatch, capsys):
    monkeypatch.setenv("SENTINEL_HOME", str(home.root))
    monkeypatch.chdir(repo.path.parent)

    def run(*options, test=QUICK_TEST):
        words = ["audit", "--repo", "shop", "--base", "main", "--head", "lane", "--test", test]
        try:
            code = main([*words, *options])
        except SystemExit as stop:
            code = stop.code
        return code, "".join(capsys.readouterr())

    return run


def every_byte(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_json_for_a_true_report_and_an_untouched_repository(audit, repo, tmp_path):
    commit = repo.branch("lane", FIX)
    repo.commit({"README.md": "Moved on\n"})
    repo.write({"shop/prices.py": "unsaved = 1\n"})
    report = f"# Commit\n{commit}\n# Files\n{chr(10).join(FIX)}\n# Suite\nRan 3 tests\nOK\n"
    (tmp_path / "report.md").write_text(report, "utf-8-sig", newline="\r\n")
    before = every_byte(repo.path)

    code, output = audit("--report", "report.md", "--json")

    result = json.loads(output)
    assert (code, result["verdict"], result["commit"]) == (0, "passed", commit)
    assert result["suite"] == {"passed": 3, "failed": 0, "skipped": 0}
    assert all({"name", "verdict", "claimed", "measured"} <= set(row) for row in result["checks"])
    assert every_byte(repo.path) == before


@pytest.mark.parametrize(
    ("lane", "options", "code"),
    [
        ({"shop/prices.py": BROKEN}, [], 1),
        ({"tests/test_prices.py": case_file(DISCOUNT)}, [], 4),
        (FIX, ["--setup", "false"], 3),
        ({"shop/a.py": ""}, ["--forbid", "shop/", "--test=true"], 1),
        ({"shop/a.py": ""}, ["--gate", "no a=test ! -e shop/a.py", "--test=true"], 1),
    ],
)
def test_exit_codes(audit, repo, lane, options, code):
    repo.branch("lane", lane)

    assert audit(*options)[0] == code


def test_copied_files_variables_and_acknowledged_failures(audit, repo):
    repo.commit({".gitignore": ".env\n"})
    repo.branch("lane", {"README.md": "More\n"})
    repo.write({".env": "here"})
    options = ["--copy", "./.env", "--env", "WORD=here", "--gate=old=false", "--acknowledge=old"]

    assert audit(*options, test='grep "$WORD" .env')[0] == 0


def test_an_empty_report_is_not_the_same_as_none(audit, repo, tmp_path):
    repo.branch("lane", {"README.md": "More\n"})
    (tmp_path / "report.md").touch()

    assert audit("--report", "report.md", test="true")[0] == 3


def test_a_lanes_text_cannot_act_on_the_terminal_or_the_ci_log(audit, repo, tmp_path):
    noise = "\x1b[2J\x9b1m\x07\u202e\r::error::x\n::stop-commands::x ##[group]"
    loud = case_file(f"def test_loud(self):\n    self.fail({noise!r})\n")
    repo.branch("lane", {"tests/test_loud.py": loud, f"a{noise}": ""})
    (tmp_path / "report.md").write_text(f"## Suite\n412 passed\n## Notes\n{noise}")

    code, output = audit("--report", "report.md", "--verbose")

    assert code == 1
    assert all(line.isprintable() for line in output.split("\n"))
    assert not any(line.lstrip().startswith("::") or "##[" in line for line in output.split("\n"))
    assert any("412 passed" in line and "2 passed, 1 failed" in line for line in output.split("\n"))
    assert "Prose: unverified" in output
    assert "See it: " in output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--report", "missing.md"], "cannot read missing.md"),
        (["--report", "utf16.md"], "Save it as UTF-8"),
        (["--brief", "shop/README.md"], "no TASK"),
        (["--brief", "absolute.md"], "absolute path"),
        (["--head", "nope"], "no branch or commit named nope"),
        (["--head=--output=stolen"], "no branch or commit named --output=stolen"),
        (["--repo", "nowhere"], "no folder nowhere"),
        (["--gate", "ruff check"], "a name and ="),
        (["--gate", "a=true", "--gate", "a=false"], "a name of its own"),
        (["--forbid", "../x"], "'..'"),
        (["--time-limit", "0"], "above zero"),
        (["--copy", ".env"], "--copy .env"),
        (["--allow", "shop"], "must stay out of reach"),
    ],
)
def test_usage_errors(audit, tmp_path, options, message):
    (tmp_path / "utf16.md").write_text("## Commit", "utf-16")
    (tmp_path / "absolute.md").write_text("TASK x\nTOUCH /etc\n")

    code, output = audit(*options)

    assert code == 2
    assert message in output


def test_commands_are_detected_on_the_base_even_with_the_lane_checked_out(audit, repo):
    repo.commit({"Makefile": "test:\n\ttrue\n", "tests/test_prices.py": None})
    repo.branch("lane", {"Makefile": ""})
    repo.git("switch", "--quiet", "lane")

    assert json.loads(audit("--json", test="")[1])["test"] == "make test"


def test_verdicts_stay_apart_where_the_output_is_ascii():
    marks = {encodable(mark, "ascii") for mark, _ in MARKS.values()}

    assert marks == set("x?!+-")


def test_it_starts_without_django():
    code = (
        "import sys, sentinel_web.cli, sentinel_web.commands.audit; print('django' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", code]) == b"False\n"


def test_a_dash_is_standard_input(audit, repo, monkeypatch):
    def piped(data, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), "ascii"))
        return audit(*options)

    repo.branch("lane", {"café.md": "Open\n"})
    brief = "TASK Write\r\nTOUCH café.md\r\n".encode("utf-8-sig")

    code, output = piped(brief, "--brief", "-", "--json")
    rows = {row["name"]: row["verdict"] for row in json.loads(output)["checks"]}
    assert (code, rows["Scope"]) == (0, "passed")
    assert "read only once" in piped(brief, "--brief", "-", "--report", "-")[1]
    assert "standard input is not UTF-8" in piped(b"\xe9", "--report", "-")[1]


@pytest.mark.parametrize("option", ["--report", "--brief"])
def test_an_oversized_file_is_refused_before_anything_runs(tmp_path, capsys, option):
    (tmp_path / "long").write_text("é" * 500_001)
    with pytest.raises(SystemExit, match="2"):
        main(["audit", "--base=main", "--head=main", option, str(tmp_path / "long")])
    assert "larger than 1,000,000 bytes" in capsys.readouterr().err
