// Starts a page's diff panel.
import { startControls } from "./diff-controls.js";
import { Files } from "./diff-files.js";
import { startLines } from "./diff-lines.js";
import { Loader } from "./diff-loader.js";
import { startNotes } from "./diff-notes.js";
import { complain, post } from "./diff-server.js";
import { onEachPage } from "./page.js";

// A diff counts as looked at once some of it has been on the screen.
function noteLook(page, panel) {
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    post(panel, "looked").catch((error) => complain(panel, error));
  });
  page.observe(watcher, panel.querySelector(".diff-files"));
}

// The diff is never redrawn under the reader. It says so when it is no longer the current one.
function tellOfMove(event) {
  event.preventDefault();
  event.target.hidden = event.detail.dataset.ends === event.target.dataset.ends;
}

onEachPage(async (page) => {
  const panel = page.body.querySelector("#diff");
  panel?.querySelector("#diff-moved").addEventListener("live:update", tellOfMove);
  if (!panel?.dataset.url) return;
  startLines(page, panel);
  startNotes(page, panel);
  const files = new Files(page, panel, new Loader(page, panel));
  startControls(files);
  await page.shown;
  noteLook(page, panel);
  await files.follow().catch((error) => complain(panel, error));
});
