// A page that is painted, transparent, before it is asked for. Showing it then takes one frame.
// It waits in a closed shadow root. No key, query, id or style of the open page reaches it there.
import { Page, turnTo } from "./page.js";

const SETTLE_MS = 50;
const sheets = new Map();

async function sheetAt(address) {
  if (!sheets.has(address)) sheets.set(address, await new CSSStyleSheet().replace(await (await fetch(address)).text()));
  return sheets.get(address);
}

export class Draft {
  #host = Object.assign(document.createElement("div"), { className: "draft-page", inert: true });
  #root = this.#host.attachShadow({ mode: "closed" });

  async draw(path, fetched) {
    const addresses = (selector, name) => [...fetched.querySelectorAll(selector)].map((part) => part.getAttribute(name));
    this.#root.adoptedStyleSheets = await Promise.all(addresses("link[rel=stylesheet]", "href").map(sheetAt));
    await Promise.all(addresses("script[type=module]", "src").map((address) => import(address)));
    this.title = fetched.title;
    this.page = new Page(this.#root.appendChild(fetched.body), path, true);
    document.documentElement.append(this.#host);
    this.page.start();
  }

  discard() {
    this.page.end();
    this.#host.remove();
  }

  // Leaving the shadow root means laying it all out again, so that waits until it is on the screen.
  show() {
    turnTo(this.page);
    this.#host.classList.add("showing");
    const waiting = new AbortController();
    const settle = () => {
      if (waiting.signal.aborted) return;
      waiting.abort();
      this.#takeOver();
    };
    // A key pressed now is meant for this page.
    for (const input of ["keydown", "pointerdown", "wheel"]) addEventListener(input, settle, { capture: true, signal: waiting.signal });
    setTimeout(settle, SETTLE_MS);
  }

  #takeOver() {
    history.pushState(null, "", this.page.path);
    document.title = this.title;
    document.adoptedStyleSheets = [...this.#root.adoptedStyleSheets];
    for (const link of document.head.querySelectorAll("link[rel=stylesheet]")) link.remove();
    document.body.replaceWith(this.page.body);
    this.#host.remove();
    scrollTo(0, 0);
    this.page.show();
    // A screen reader then says which page this is.
    document.querySelector("h1").focus({ preventScroll: true });
  }
}
