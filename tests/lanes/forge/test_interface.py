"""What a retry and a race rely on, asked of each forge directly."""

import pytest

from lanes.forge.interface import ForgeError, Reference
from lanes.forge.links import connect
from lanes.forge.remote import Remote
from tests.lanes.forge.support import link
from tests.support.shop import until


def merged(forge, number, head):
    """Gitea puts a merge off while it looks for conflicts, which it may do at any moment."""
    try:
        forge.merge(number, head, "Merge", squash=False)
    except ForgeError as error:
        if "try again later" in str(error):
            return False
        raise
    return True


def test_a_pull_request_is_found_again_and_merged_only_at_its_head(site, shop):
    saved = link(shop, site)
    forge, remote, branch = connect(saved), Remote(saved), "sentinel/T-1-abc123"
    start, head = shop.repo.tip(), shop.repo.branch("work", {"shop/tax.py": ""})
    remote.push(branch, "", head)
    with pytest.raises(ForgeError, match="stale info"):
        remote.push(branch, "", start)
    assert forge.find_pull(branch) is None
    number = forge.open_pull(branch, "main", "Title", "Body").number
    assert forge.find_pull(branch).number == number

    until(lambda: not forge.pull(number).obstacle)
    with pytest.raises(ForgeError) as raised:
        until(lambda: merged(forge, number, start))
    assert raised.value.status == 409
    assert not forge.issue(Reference(site.repository, number)).is_merged
    until(lambda: merged(forge, number, head))
    remote.push(branch, head, "")
    assert forge.find_pull(branch).merge_commit == remote.tip("main")
    assert forge.issue(Reference(site.repository, number)).is_merged

    issue = site.add_issue("An issue")
    for _ in range(2):
        forge.close_issue(issue, "Done.", "<!-- once -->")
    assert (site.state_of(issue), len(site.comments_on(issue))) == ("closed", 1)


def test_a_merge_in_the_middle_of_giteas_answer_is_no_rejection(gitea, shop, monkeypatch):
    saved = link(shop, gitea)
    forge = connect(saved)
    Remote(saved).push("work", "", shop.repo.branch("work", {"shop/tax.py": ""}))
    number = forge.open_pull("work", "main", "Title", "Body").number
    before = gitea.api("GET", f"pulls/{number}")
    torn = before | {"state": "closed"}
    answers = iter([torn, torn | {"merged": True, "merge_commit_sha": "abc"}])
    monkeypatch.setattr(forge.api, "get", lambda path: next(answers))
    assert forge.pull(number).merge_commit == "abc"
