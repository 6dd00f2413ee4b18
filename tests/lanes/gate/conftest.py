import pytest


@pytest.fixture
def gate(database, repo):
    from tests.lanes.gate.support import Gate

    return Gate(repo)


@pytest.fixture
def while_testing(monkeypatch):
    """Does something once, between the train's run of a tree and its landing."""
    from lanes.gate import train

    def arrange(happening):
        check_tree, pending = train.check_tree, [happening]

        def check_and_then(*arguments):
            checks = check_tree(*arguments)
            while pending:
                pending.pop()()
            return checks

        monkeypatch.setattr(train, "check_tree", check_and_then)

    return arrange
