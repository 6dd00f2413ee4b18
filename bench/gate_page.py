"""In Chromium, until a waiting lane's verdict and first diff are on screen, beside Gitea's page.

python -m bench gate_page [--repo REPOSITORY]

gate-page          From a click, on a page that has been open for two seconds: "Needs you", and
                   the pull request's conversation. Sentinel drafts the first lane meanwhile.
gate-page-next     The same from one lane, with its whole diff loaded, to the next.
gate-page-settled  The click of gate-page, until the draft has become the document's own page.
gate-page-typed    From entering the address, with nothing drafted.
gate-page-floor    The same for a small static file, in place of Sentinel's page.

Without `gitea` on PATH, the peer's time is null.
"""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import Page, sync_playwright

from bench import gitea
from bench.app import app
from bench.diff_inputs import make_sample
from tests.browser.conftest import launch
from tests.support.repos import Repo

ROUNDS, READING_MS = 9, 2000
LANES = ("change", "twin")
# A dot goes into the first frame that shows what is sought. Chromium says when it was on screen.
NOTE_PAINT = """
const SOUGHT = [
  ["#standing h2", "#diff .line.added"],
  [".issue-state-label", "#diff-file-boxes .add-code"],
  ["body > pre:only-child"],
];
const roots = [document], { attachShadow } = Element.prototype;
Element.prototype.attachShadow = function (options) {
  roots.push(attachShadow.call(this, options));
  return roots.at(-1);
};
const isSeen = (part) => part?.checkVisibility({ opacityProperty: true });
const shows = (root) => SOUGHT.some((all) => all.every((one) => isSeen(root.querySelector(one))));
const watch = (word, within) => requestAnimationFrame(() => {
  if (!within().some(shows)) return window.isResting || watch(word, within);
  const dot = Object.assign(document.createElement("div"), { textContent: "." });
  dot.setAttribute("elementtiming", word);
  Object.assign(dot.style, { position: "fixed", top: 0, zIndex: 9999 });
  document.documentElement.append(dot);
});
window.watchAll = (left) => {
  window.isResting = false;
  const pages = () => roots.flatMap((root) => root.querySelector("body") ?? []);
  const others = () => pages().filter((body) => body !== left);
  watch("readable", others);
  watch("settled", () => others().filter((body) => body === document.body));
};
new PerformanceObserver((seen) => {
  for (const { identifier, renderTime } of seen.getEntries())
    console.log(identifier, performance.timeOrigin, renderTime);
}).observe({ type: "element" });
watchAll();
"""
CLICK = """(path) => {
  const link = document.querySelector(`a[href="${path}"]:not([hidden])`);
  watchAll(document.body);
  const at = performance.timeOrigin + performance.now();
  link.click();
  return at;
}"""


def rest_on(page: Page, url: str, milliseconds: float) -> None:
    page.goto(url)
    page.evaluate("isResting = true")
    page.wait_for_timeout(milliseconds)


def clicked(page: Page, start: str, url: str, word: str = "readable") -> float:
    rest_on(page, urljoin(url, start), READING_MS)
    with page.expect_console_message(lambda said: said.text.startswith(word)) as painted:
        at = page.evaluate(CLICK, urlsplit(url).path)
    page.wait_for_url(url, wait_until="commit")
    return (sum(map(float, painted.value.text.split()[1:])) - at) / 1000


def typed(page: Page, blank: str, url: str) -> float:
    """It starts on a blank of the same origin, so that the page has a process already."""
    rest_on(page, urljoin(url, blank), 500)
    with page.expect_console_message(lambda said: said.text.startswith("readable")) as painted:
        page.goto(url, wait_until="commit")
    return float(painted.value.text.split()[2]) / 1000


def measure(repo: Path | None = None) -> list[dict[str, Any]]:
    with ExitStack() as stack:
        shop, server = stack.enter_context(app())
        from lanes.actions.tickets import take_branch
        from lanes.models import Ticket
        from ledger.actors import PERSON
        from tests.support.shop import Shop

        sample = make_sample(shop.repo.path.with_name("medium"), "medium", repo)
        medium = Shop(Repo(sample.folder), test_command="true")
        medium.repo.git("branch", "twin", "change")
        server.start()
        taken = (take_branch(PERSON, Ticket(project=medium.project), name, None) for name in LANES)
        url, next_url = [server.origin + medium.wait(each).get_absolute_url() for each in taken]
        peer = stack.enter_context(gitea.running_gitea()) if gitea.is_installed() else None
        peer_url = peer.pull_request(*sample) if peer else ""

        browser = launch(stack.enter_context(sync_playwright()))
        page = browser.new_page(viewport={"width": 1440, "height": 1000})
        page.add_init_script(NOTE_PAINT)
        page.goto(server.link)
        page.locator("header.top").wait_for()
        blank, small_file = "/static/sentinel.svg", urljoin(url, "/static/css/syntax.css")
        visits = {
            "gate-page": partial(clicked, page, ".", url),
            "gate-page-next": partial(clicked, page, url, next_url),
            "gate-page-settled": partial(clicked, page, ".", url, "settled"),
            "gate-page-typed": partial(typed, page, blank, url),
            "gate-page-floor": partial(typed, page, blank, small_file),
        }
        if peer:
            visits["peer"] = partial(clicked, page, "../1", peer_url)
            visits["peer-typed"] = partial(typed, page, "/assets/img/logo.svg", peer_url)
        # The first round loads each server's code and fills the browser's cache.
        _, *rounds = [{name: visit() for name, visit in visits.items()} for _ in range(ROUNDS + 1)]
        times = {name: median(each[name] for each in rounds) for name in visits}
        peers = [times.get(name) for name in ["peer"] * 3 + ["peer-typed"] * 2]
        return [
            {"name": name, "ours": times[name], "peer": theirs}
            for name, theirs in zip(visits, peers, strict=False)
        ]
