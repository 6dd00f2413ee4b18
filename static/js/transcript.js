// Each open run shows the end of its transcript, and fetches what follows when its topic rings.
import { merged } from "./live.js";
import { onEachPage } from "./page.js";

// Short, since a piece costs little and a run rings at most every 30 ms.
const REST_MS = 10;
const MOST_NODES = 3000;
const MOST_CHARACTERS = 1_000_000;
const followers = new WeakMap();

async function piece(box, query) {
  const response = await fetch(`${box.dataset.url}?${query}`);
  const holder = document.createElement("template");
  if (response.ok) holder.innerHTML = (await response.text()).trim();
  return { content: holder.content, offset: response.headers.get("X-Offset") };
}

function pairResults(box) {
  for (const result of box.querySelectorAll(":scope > [data-result-of]")) {
    const calls = box.querySelectorAll(`[data-call="${CSS.escape(result.dataset.resultOf)}"]`);
    [...calls].at(-1)?.append(result);
  }
}

function follower(box) {
  let offset = 0;
  return merged(async () => {
    const isFollowing = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
    // Starting again from the end keeps the page light, and offers the earlier output.
    const isFull = isFollowing && (box.childElementCount > MOST_NODES || box.textContent.length > MOST_CHARACTERS);
    const next = await piece(box, `from=${isFull ? 0 : offset}`);
    offset = next.offset ?? offset;
    if (isFull || next.content.querySelector(".earlier")) box.replaceChildren();
    box.append(next.content);
    pairResults(box);
    if (isFollowing) box.scrollTop = box.scrollHeight;
  }, REST_MS);
}

function follow(topics) {
  for (const box of document.querySelectorAll(".run[open] .events")) {
    const isNew = !followers.has(box);
    if (isNew) followers.set(box, follower(box));
    if (isNew || !topics || topics.includes(box.dataset.topic) || topics.includes("reconnected")) followers.get(box)();
  }
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".earlier")) return;
  const box = target.closest(".events");
  const below = box.scrollHeight - box.scrollTop;
  target.replaceWith((await piece(box, `until=${target.dataset.until}`)).content);
  pairResults(box);
  box.scrollTop = box.scrollHeight - below;
});
document.addEventListener("live:topics", (event) => follow(event.detail));
// A run's last line may lack its newline, and then counts only once the run has ended.
document.addEventListener("live:updated", () => follow());
document.addEventListener("toggle", (event) => event.target.matches(".run") && follow(), true);
onEachPage((page) => page.shown.then(() => follow()));
