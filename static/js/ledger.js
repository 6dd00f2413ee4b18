// Search as you type. The address always holds the whole search, so it can be shared or reloaded.
const form = document.getElementById("search");
const results = document.getElementById("results");
let underWay;

async function search() {
  const filled = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `?${new URLSearchParams(filled)}`);
  underWay?.abort();
  underWay = new AbortController();
  try {
    const response = await fetch(location.href, { headers: { "HX-Request": "true" }, signal: underWay.signal });
    if (!response.ok) {
      results.textContent = "Sentinel could not run this search. Try a shorter one, or reload the page.";
      return;
    }
    results.innerHTML = await response.text();
    document.dispatchEvent(new Event("live:updated"));
  } catch (error) {
    // A newer search has taken over, or the server is away and the page already says so.
    if (error.name !== "AbortError" && !(error instanceof TypeError)) throw error;
  }
}

form.addEventListener("input", search);

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.closest("input, select, textarea")) {
    event.preventDefault();
    form.q.select();
  }
  if (event.key === "Escape" && !form.q.value) form.q.blur();
  // Enter would otherwise press the form's first button, which exports.
  if (event.key === "Enter" && event.target.matches("#search input")) event.preventDefault();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [form.q, ...results.querySelectorAll("#hits .summary")];
  if (step && stops.includes(event.target)) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }
});
