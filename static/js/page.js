// One document can hold several pages in turn (see ahead.js). A script starts once for each.
const starters = [];

export class Page {
  #ending = new AbortController();

  constructor(body, path, cameAhead) {
    Object.assign(this, { body, path, cameAhead, signal: this.#ending.signal });
    // Until it is shown, a page must neither record that it was seen nor follow the server.
    this.shown = new Promise((resolve) => (this.show = resolve));
  }

  // For what lies outside the page's body, and would outlive it.
  listen(target, type, listener, options) {
    target.addEventListener(type, listener, { ...options, signal: this.signal });
  }

  observe(observer, ...elements) {
    for (const element of elements) observer.observe(element);
    this.signal.addEventListener("abort", () => observer.disconnect());
  }

  start() {
    for (const start of starters) start(this);
  }

  end() {
    this.#ending.abort();
  }
}

const [visit] = performance.getEntriesByType("navigation");
// Chromium itself may fetch or draw an address while it is being typed.
const wasGuessed = document.prerendering || visit?.activationStart > 0 || visit?.deliveryType === "navigational-prefetch";
export let current = new Page(document.body, location.pathname, wasGuessed);
if (document.prerendering) document.addEventListener("prerenderingchange", current.show);
else current.show();

export function onEachPage(start) {
  starters.push(start);
  start(current);
}

export function turnTo(page) {
  current.end();
  current = page;
}

export const hasTypedText = () => [...document.querySelectorAll("textarea")].some((box) => box.value);

// Back and Forward can lead to another page of this document, which is gone.
addEventListener("popstate", () => {
  if (location.pathname === current.path) return;
  if (hasTypedText() && !confirm("Leave this page? What you typed has not been sent.")) return history.pushState(null, "", current.path);
  current.end();
  // The browser is about to scroll to where that page was left, and a reload keeps the place.
  document.body.hidden = true;
  document.documentElement.className = "left-page";
  requestAnimationFrame(() => setTimeout(() => location.reload()));
});
