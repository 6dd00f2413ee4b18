// Keeps drafts of the lane that `]` leads to and the one that the pointer rests on, and shows one
// in place of following its link. A draft is shown only if nothing has changed since it was fetched.
import { Draft } from "./draft.js";
import { merged } from "./live.js";
import { hasTypedText } from "./page.js";

const QUIET_MS = 150;
const POINTING_MS = 80;
// Laying out a page of a thousand files or more would stall the one that is being read.
const MOST_CHARACTERS = 250_000;
// What was last fetched of each path. It has no draft if it is of no use as one.
const drafts = new Map();
let changes = 0;
let isQuiet = false;
let isConnected = false;
let pointedAt, quietTimer, pointingTimer;

// The static files have another address after each start of the server, which may be an upgrade.
const scriptsOf = (page) => page.querySelector("script[type=module]")?.getAttribute("src");
const tokenOf = (page) => page.querySelector("[name=csrfmiddlewaretoken]")?.value;

function discard(path) {
  drafts.get(path)?.draft?.discard();
  drafts.delete(path);
}

async function draw(path) {
  const asOf = changes;
  const response = await fetch(path, { headers: { "X-Ahead": "yes" }, redirect: "manual" });
  const html = await response.text();
  const fetched = response.ok && html.length <= MOST_CHARACTERS && new DOMParser().parseFromString(html, "text/html");
  if (!fetched || scriptsOf(fetched) !== scriptsOf(document)) {
    discard(path);
    return drafts.set(path, { asOf });
  }
  // Most changes are about other lanes, and laying a page out holds up the one that is being read.
  const content = html.replaceAll(tokenOf(fetched), "");
  if (drafts.get(path)?.content === content) return Object.assign(drafts.get(path), { asOf });
  discard(path);
  const draft = new Draft();
  await draft.draw(path, fetched);
  drafts.set(path, { draft, content, asOf });
}

const isCurrent = (path) => drafts.get(path)?.asOf === changes;

const drawWanted = merged(async () => {
  const wanted = [pointedAt, document.querySelector('a[data-key="]"]')?.pathname].filter(Boolean);
  for (const path of drafts.keys()) if (!wanted.includes(path)) discard(path);
  for (const path of wanted) if (isQuiet && isConnected && !document.hidden && !isCurrent(path)) await draw(path);
});

function doubt() {
  changes += 1;
  isQuiet = false;
  clearTimeout(quietTimer);
  quietTimer = setTimeout(() => {
    isQuiet = true;
    drawWanted();
  }, QUIET_MS);
}

function point({ target }) {
  const link = target.closest?.("a[data-ahead]");
  clearTimeout(pointingTimer);
  if (!link) return;
  pointingTimer = setTimeout(() => {
    pointedAt = link.pathname;
    drawWanted();
  }, POINTING_MS);
}

function follow(event) {
  const link = event.target.closest('a[data-ahead], a[data-key="]"]');
  const draft = link && isCurrent(link.pathname) && drafts.get(link.pathname).draft;
  if (!draft || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  // On an ordinary visit the browser asks before it drops typed text, and Back restores it.
  if (hasTypedText()) return;
  event.preventDefault();
  drafts.delete(link.pathname);
  pointedAt = null;
  clearTimeout(pointingTimer);
  doubt();
  draft.show();
}

document.addEventListener("live:topics", ({ detail }) => {
  isConnected = true;
  if (detail.includes("change") || detail.includes("reconnected")) doubt();
});
document.addEventListener("live:lost", () => {
  isConnected = false;
  doubt();
});
document.addEventListener("live:updated", drawWanted);
// Viewed marks and comments made in another window are not announced.
for (const type of ["visibilitychange", "focus", "submit"]) addEventListener(type, doubt);
for (const type of ["pointerover", "focusin"]) document.addEventListener(type, point);
document.addEventListener("click", follow);
