import pytest

from lanes.models import Project


@pytest.fixture
def project(database, repo):
    return Project.objects.create(name="shop", path=str(repo.path), target_branch="main")
