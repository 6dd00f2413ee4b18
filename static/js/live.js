// The server only says that something changed. Regions marked data-live are then read again.
import { morph } from "./morph.js";
import { current, onEachPage } from "./page.js";

const REST_MS = 60;
// Progress comes with a line of output. The line goes first, since a whole page would hold it up.
const PROGRESS_WAITS_MS = 50;
const RECONNECT_MS = 500;

// Runs `work` now, or once more after the run that is under way.
export function merged(work, restMs = REST_MS) {
  let running = false;
  let again = false;
  return async function ask() {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        const started = performance.now();
        await work();
        // Resting as long as it took keeps a slow page from hogging the server.
        await new Promise((wake) => setTimeout(wake, Math.max(restMs, performance.now() - started)));
      }
    } catch (error) {
      // With the server away, the reconnect asks again.
      if (!(error instanceof TypeError)) throw error;
    } finally {
      running = false;
    }
  };
}

let occasion = "yes";

const refresh = merged(async () => {
  const [asker, query] = [current, location.search];
  await asker.shown;
  const headers = { "X-Live": occasion };
  occasion = "yes";
  const response = await fetch(asker.path + query, { headers });
  const html = await response.text();
  if (!response.ok || asker !== current || query !== location.search) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  document.title = page.title;
  // An outer region takes its inner ones along.
  for (const region of document.querySelectorAll("[data-live]:not([data-live] *)")) {
    const wanted = page.getElementById(region.id);
    if (!wanted) continue;
    const update = new CustomEvent("live:update", { bubbles: true, cancelable: true, detail: wanted });
    if (!region.dispatchEvent(update)) continue;
    morph(region, wanted);
    htmx.process(region);
  }
  document.dispatchEvent(new Event("live:updated"));
});

// The server took no note of a page that was fetched ahead, so its first refresh tells it.
onEachPage(async (page) => {
  if (!page.cameAhead) return;
  await page.shown;
  occasion = "opened";
  refresh();
});

const showOffline = (isOffline) => (document.getElementById("offline").hidden = !isOffline);

export function connect() {
  const socket = new WebSocket(`ws://${location.host}${document.documentElement.dataset.root}live`);
  const tell = (topics) => document.dispatchEvent(new CustomEvent("live:topics", { detail: topics }));
  socket.onopen = () => {
    showOffline(false);
    refresh();
    tell(["reconnected"]);
  };
  socket.onmessage = (message) => {
    const topics = JSON.parse(message.data);
    const following = document.querySelector("[data-progress]");
    const progress = following && (following.dataset.progress || "progress");
    if (topics.includes("change")) refresh();
    else if (topics.includes(progress)) setTimeout(refresh, PROGRESS_WAITS_MS);
    tell(topics);
  };
  socket.onclose = () => {
    document.dispatchEvent(new Event("live:lost"));
    setTimeout(() => {
      showOffline(true);
      connect();
    }, RECONNECT_MS);
  };
}
