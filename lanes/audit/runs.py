"""What one check run found, and where that is kept."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lanes.runners import Case, Counts, Outcome
from lanes.workspace.hints import Hint
from lanes.workspace.home import Home
from lanes.workspace.supervised import Supervised
from ledger.files import replacing

RUN_ID = re.compile(r"[0-9a-f]{16}")
LOGS = ("supervisor", "setup", "test")


@dataclass(frozen=True)
class CheckRun:
    id: str
    tree: str
    command: str
    status: int | None = None
    seconds: float = 0
    # None where the runner gives no result for each test.
    cases: Sequence[Case] | None = None
    counts: Counts | None = None
    # Why this run is evidence of nothing. Such a run is never reused.
    problem: str = ""
    hints: Sequence[Hint] = ()
    # A gate command is not: only its exit code is read.
    is_suite: bool = True
    # The end of the output of a run that did not exit 0.
    last_lines: str = ""
    # Empty for a run on this machine.
    worker: str = ""
    platform: str = ""
    toolchain: str = ""

    def tally(self, *outcomes: Outcome) -> Counter[str]:
        """How many tests of each id ended in one of these ways."""
        return Counter(case.id for case in self.cases or () if case.outcome in outcomes)

    @property
    def green(self) -> bool:
        return self.status == 0 and not self.problem and not (self.counts and self.counts.failed)

    @cached_property
    def failures(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases or () if case.outcome == Outcome.FAILED}

    @property
    def finding(self) -> str:
        return self.problem or str(self.counts or f"exit code {self.status}")

    @property
    def summary(self) -> str:
        return self.finding + (f" (worker {self.worker}, {self.platform})" if self.worker else "")

    def as_fields(self) -> dict[str, Any]:
        # asdict copies every field deeply, which is slow on a large suite.
        fields = asdict(replace(self, cases=None))
        if self.cases is not None:
            fields["cases"] = [[getattr(c, name) for name in Case.__slots__] for c in self.cases]
        return fields

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> CheckRun:
        cases = fields["cases"] and [
            Case(name, Outcome(outcome), *rest) for name, outcome, *rest in fields["cases"]
        ]
        counts = fields["counts"] and Counts(**fields["counts"])
        hints = [Hint(**hint) for hint in fields["hints"]]
        return replace(cls(**fields), cases=cases, counts=counts, hints=hints)


@dataclass(frozen=True)
class RunStore:
    home: Home

    def files(self, run_id: str) -> Supervised:
        return Supervised(self.home.state / "results" / run_id)

    def save(self, run: CheckRun, key: str | None) -> None:
        """Without a key, the run is on record but is nobody's answer."""
        self.files(run.id).folder.mkdir(exist_ok=True)
        (self.files(run.id).folder / "run.json").write_text(json.dumps(run.as_fields()))
        if key is None:
            return
        if run.problem:
            self.index(key).unlink(missing_ok=True)
        else:
            # A quarantine may clear the folder meanwhile, and then this run is nobody's answer.
            with suppress(FileNotFoundError), replacing(self.index(key)) as file:
                file.write(run.id.encode())

    def load(self, run_id: str) -> CheckRun | None:
        record = self.files(run_id).folder / "run.json"
        if not RUN_ID.fullmatch(run_id) or not record.exists():
            return None
        return CheckRun.from_fields(json.loads(record.read_text()))

    def known(self, key: str) -> CheckRun | None:
        return self.load(self.index(key).read_text()) if self.index(key).exists() else None

    def index(self, key: str) -> Path:
        return self.home.state / "known" / key
