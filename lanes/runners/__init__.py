"""What Sentinel knows about test runners: how to start them and how to read what they say."""

from lanes.runners.cases import Case, Counts, Outcome, ResultsError
from lanes.runners.detect import detect_commands
from lanes.runners.names import covers, find_cases
from lanes.runners.registry import DEFAULT_TEST_PATHS, RUNNER_CONFIG_PATHS
from lanes.runners.results import read_cases
from lanes.runners.runner import Commands
from lanes.runners.sources import find_test_source
from lanes.runners.summaries import claims_success, read_summary, summary_agrees

__all__ = [
    "DEFAULT_TEST_PATHS",
    "RUNNER_CONFIG_PATHS",
    "Case",
    "Commands",
    "Counts",
    "Outcome",
    "ResultsError",
    "claims_success",
    "covers",
    "detect_commands",
    "find_cases",
    "find_test_source",
    "read_cases",
    "read_summary",
    "summary_agrees",
]
