"""One page of each kind that a link leads to: light on a desktop, and dark on a phone."""

import re
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from django.conf import settings

LOOKS = (("light", 1280), ("dark", 390))
LINKS = "links => links.filter(a => !a.download).map(a => a.href)"
IS_TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"
# Django's own pages, and those that are no HTML.
NOT_OURS = re.compile(r"/admin/|\.txt$|/export$|/diff/\d")


def kind_of(address):
    """Each ticket's own page is a kind, since each is in another state."""
    path = urlsplit(address).path.removeprefix(settings.PRIVATE_PATH)
    return path if re.fullmatch(r"T-\d+", path) else re.sub(r"[0-9a-f]{16}|\d+", "N", path)


def faults_of(page):
    for scheme, width in LOOKS:
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size({"width": width, "height": 900})
        if page.evaluate(IS_TOO_WIDE):
            yield f"scrolls sideways at {width}"
        for violation in Axe().run(page).response["violations"]:
            if violation["impact"] in ("serious", "critical"):
                yield f"{scheme}: {violation['id']} at {violation['nodes'][0]['html'][:120]}"


def test_no_page_has_an_error_or_a_serious_barrier(shop, page, server):
    shop.merge(shop.branch("done", {"a.txt": "1"}))
    shop.wait(shop.start("echo 1 >b.py; echo 1 >.envrc; report '## Notes\\n- b.py holds a one'"))
    shop.wait(shop.start("echo It broke; exit 1"), "halted")
    shop.start("", after="T-2")
    root, faults = server.origin + settings.PRIVATE_PATH, []
    page.on("console", lambda said: said.type == "error" and faults.append((page.url, said.text)))
    found = {kind_of(address): address for address in (root, f"{root}T-2/transcript")}
    waiting = list(found.values())
    while waiting:
        address = waiting.pop(0)
        assert page.goto(address).ok, address
        faults += [(address.removeprefix(root), fault) for fault in faults_of(page)]
        for link in page.eval_on_selector_all("a[href]", LINKS):
            kind, is_ours = kind_of(link), not NOT_OURS.search(urlsplit(link).path)
            if link.startswith(root) and is_ours and kind not in found:
                found[kind] = link
                waiting.append(link)
    assert len(found) > 30
    assert not faults, "\n".join(map(str, faults))
