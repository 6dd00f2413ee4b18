// What every page does: stay live, word times, take keys, open dialogs.
import "./ahead.js";
import "./keys.js";
import { connect } from "./live.js";
import { current, onEachPage } from "./page.js";

const UNITS = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];
const WEEK = 7 * 86400;

function wordTimes(body = document.body) {
  for (const time of body.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    const seconds = Math.abs(Date.now() - moment) / 1000;
    const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS.at(-1);
    const span = `${Math.floor(seconds / size)} ${unit}`;
    const near = seconds < 5 ? "just now" : moment > Date.now() ? `in ${span}` : `${span} ago`;
    time.textContent = seconds > WEEK ? moment.toLocaleDateString() : near;
    time.title = moment.toLocaleString();
  }
}

function markSection({ body, path }) {
  const links = [...body.querySelectorAll(".top nav a")];
  const { root } = document.documentElement.dataset;
  const here = (link) => (link.pathname === root ? path === root : path.startsWith(link.pathname));
  links.find(here)?.setAttribute("aria-current", "page");
}

let waiting = Number(document.getElementById("top").dataset.waiting);
function notify() {
  const before = waiting;
  waiting = Number(document.getElementById("top").dataset.waiting);
  if (waiting > before && document.hidden && window.Notification?.permission === "granted") {
    new Notification("Sentinel", { body: `${waiting} waiting for you`, tag: "waiting", renotify: true }).onclick = () => focus();
  }
}

document.addEventListener("click", async (event) => {
  const control = event.target.closest("[data-opens], [data-closes], [data-copies], [data-notifications]");
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  if (!control) return;
  const { opens, closes, copies, notifications } = control.dataset;
  if (opens) document.getElementById(opens).showModal();
  if (closes !== undefined) control.closest("dialog").close();
  if (copies) {
    await navigator.clipboard.writeText(copies);
    control.textContent = "Copied";
  }
  if (notifications !== undefined) {
    const granted = (await Notification.requestPermission()) === "granted";
    control.textContent = granted ? "Notifications are on" : "The browser has blocked notifications";
  }
});

document.addEventListener("live:updated", () => {
  wordTimes();
  notify();
});
document.addEventListener("htmx:afterSettle", () => wordTimes());
setInterval(() => wordTimes(), 5000);
onEachPage((page) => {
  wordTimes(page.body);
  markSection(page);
});
current.shown.then(connect);
