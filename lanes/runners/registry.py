"""The runners that Sentinel knows. Where two could read the same thing, the earlier one does."""

from lanes.runners.supported import cargo, go, jest, maven, node, pytest, tap, unittest, vitest

RUNNERS = (
    pytest.RUNNER,
    unittest.RUNNER,
    vitest.RUNNER,
    jest.RUNNER,
    node.RUNNER,
    go.RUNNER,
    cargo.RUNNER,
    maven.RUNNER,
    tap.RUNNER,
)

_COMMON_TEST_PATHS = ("tests/", "test/")

DEFAULT_TEST_PATHS: tuple[str, ...] = tuple(
    dict.fromkeys([*_COMMON_TEST_PATHS, *(path for each in RUNNERS for path in each.test_paths)])
)
RUNNER_CONFIG_PATHS: tuple[str, ...] = tuple(
    dict.fromkeys(path for each in RUNNERS for path in each.config_paths)
)
