// Recall as you type. Only one query runs at a time, since each keeps a core busy for a moment.
import { merged } from "./live.js";

const form = document.getElementById("recall");
const results = document.getElementById("results");

const show = merged(async () => {
  const address = location.href;
  const response = await fetch(address, { headers: { "HX-Request": "true" } });
  const html = response.ok ? await response.text() : "Sentinel could not run this search. Reload the page.";
  if (address !== location.href) return;
  results.innerHTML = html;
  document.dispatchEvent(new Event("live:updated"));
});

function search(event) {
  event.preventDefault();
  history.replaceState(null, "", form.q.value ? `?${new URLSearchParams({ q: form.q.value })}` : location.pathname);
  show();
}

form.addEventListener("input", search);
form.addEventListener("submit", search);

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.closest("input, select, textarea")) {
    event.preventDefault();
    form.q.select();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [form.q, ...results.querySelectorAll("#hits .id")];
  if (step && stops.includes(event.target)) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }
});
