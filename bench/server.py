"""The server's own figures: time until ready, idle cost, and how soon output reaches a browser.

python -m bench.server
"""

import time
from statistics import median, quantiles

import psutil

from bench.app import app

LANES, IDLE_SECONDS, STREAM_SECONDS = 32, 20, 15
# Five lines a second, each with the moment at which it was printed.
STREAM = """exec "$PYTHON" -uSc 'import time\nwhile 1: print("at", time.time()); time.sleep(.2)'"""
NOTE_DELAYS = """
window.delays = [];
new MutationObserver((changes) => {
  const added = changes.flatMap((change) => [...change.addedNodes]).map((node) => node.textContent);
  const stamps = added.join(" ").matchAll(/at (\\d+\\.\\d+)/g);
  for (const [, at] of stamps) delays.push(Date.now() / 1000 - at);
}).observe(document.querySelector(".events"), { childList: true });
"""


def ready_seconds(server) -> float:
    server.stop()
    started = time.perf_counter()
    server.start()
    return time.perf_counter() - started


def idle_cost(server) -> tuple[float, float]:
    process = psutil.Process(server.process.pid)
    before = sum(process.cpu_times()[:4])
    time.sleep(IDLE_SECONDS)
    return process.memory_info().rss / 1e6, 100 * (
        sum(process.cpu_times()[:4]) - before
    ) / IDLE_SECONDS


def delays(shop, server) -> list[float]:
    from playwright.sync_api import sync_playwright

    from tests.browser.conftest import launch

    shop.set(lane_slots=LANES)
    for ticket in [shop.start(STREAM) for _ in range(LANES)]:
        shop.wait_for_output(ticket, "at ")
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.goto(server.link)
        page.locator("header.top").wait_for()
        page.goto(f"{server.origin}/T-1")
        page.locator(".events pre").first.wait_for()
        page.wait_for_timeout(2000)
        page.evaluate(NOTE_DELAYS)
        page.wait_for_timeout(STREAM_SECONDS * 1000)
        return page.evaluate("delays")


if __name__ == "__main__":
    with app() as (shop, server):
        print(f"ready: {median(ready_seconds(server) for _ in range(5)):.2f} s")
        time.sleep(3)
        print("idle: {:.0f} MB, {:.2f}% of a core".format(*idle_cost(server)))
        seen = delays(shop, server)
        print(f"output to browser: median {median(seen) * 1000:.0f} ms,", end=" ")
        print(f"p95 {quantiles(seen, n=20)[-1] * 1000:.0f} ms, over {len(seen)} lines")
