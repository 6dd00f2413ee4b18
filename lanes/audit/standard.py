"""What a project asks of every lane. It never comes from the tree under audit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lanes.audit import paths
from lanes.formats.touch import Touch


@dataclass(frozen=True)
class Standard:
    test_command: str
    acknowledged_failures: Collection[str] = ()
    # Which files are tests, in TOUCH syntax. Empty means the detected defaults.
    test_paths: Sequence[str] = ()
    # Further commands that must exit 0, by the name of their row.
    gate_commands: Mapping[str, str] = field(default_factory=dict)
    # Paths that no lane may change, in TOUCH syntax.
    forbidden_paths: Sequence[str] = ()

    @cached_property
    def tests(self) -> Touch:
        return Touch("\n".join(self.test_paths))

    @cached_property
    def forbidden(self) -> Touch:
        return Touch("\n".join(self.forbidden_paths))

    def is_test(self, path: str) -> bool:
        return self.tests.allows(path) if self.tests.patterns else path in paths.TESTS

    @property
    def gates(self) -> dict[str, str]:
        """The gate commands, under names that no other row has."""
        return {row_name(name): command for name, command in self.gate_commands.items()}


def row_name(gate: str) -> str:
    is_taken = gate in ROW_NAMES or gate.startswith("Merged with ")
    return f"{gate} (command)" if is_taken else gate


ROW_NAMES = (
    *("Report", "Commit", "Files", "Counts", "Scope", "Rails", "Test machinery", "Dependencies"),
    *("Automation", "Test awareness", "Links", "Secrets", "Approval markers", "Suite"),
    *("Test inventory", "Regression tests", "New tests", "Old tests", "Prose"),
)
