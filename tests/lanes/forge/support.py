"""Short ways to take a ticket to a pull request."""

from lanes.forge.addresses import api_url
from lanes.forge.links import save_link
from lanes.models import ForgeLink
from ledger.actors import PERSON
from tests.support.repos import Repo

NO_CHECKS = "no checks is not green"


def link(shop, site, lands=True):
    fields = {"kind": site.kind, "url": site.url, "api_url": api_url(site.kind, site.url)}
    saved = ForgeLink(project=shop.project, lands_by_pull_request=lands, **fields)
    save_link(PERSON, saved)
    return saved


def waits(shop, ticket, words):
    shop.wait_for(ticket, lambda: ticket.state == "merging" and words in ticket.remark)
    return ticket.pull_requests.last()


def published(shop, site, files=None):
    """An approved branch, whose pull request waits for a check."""
    link(shop, site)
    ticket = shop.branch("work", files or {"shop/tax.py": "RATE = 2\n"})
    shop.approve(ticket)
    return ticket, waits(shop, ticket, NO_CHECKS)


def colleague_pushes(shop, site, branch, files):
    clone = Repo(shop.repo.path.parent / "colleague")
    if not clone.path.exists():
        identity = ("-c", "user.name=Colleague", "-c", "user.email=colleague@example.com")
        shop.repo.git("clone", "--quiet", *identity, site.git_url, clone.path)
    clone.git("fetch", "--quiet")
    clone.git("switch", "--quiet", "--detach", f"origin/{branch}")
    commit = clone.commit(files)
    clone.git("push", "--quiet", "origin", f"HEAD:refs/heads/{branch}")
    return commit


def tip_on(shop, site, branch="main"):
    return shop.repo.git("ls-remote", site.git_url, f"refs/heads/{branch}").partition("\t")[0]


def is_done(ticket):
    return not ticket.pull_requests.filter(is_done=False).exists()
