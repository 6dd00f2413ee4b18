// The lines of a file: unified or side by side, and the gaps between hunks.
import { all, get, numberOf, panelOf } from "./diff-server.js";

const AROUND = 3;
const wide = matchMedia("(width > 960px)");

const prefersSplit = () => localStorage.getItem("diff-layout") === "split";

export function setSplit(wanted) {
  localStorage.setItem("diff-layout", wanted ? "split" : "unified");
  document.dispatchEvent(new Event("diff:layout"));
}

export function arrange(file) {
  const lines = file.querySelector(".lines");
  if (!lines) return;
  const split = prefersSplit() && wide.matches && !file.matches(".added, .deleted");
  lines.classList.toggle("split", split);
  for (const twin of all(".twin", lines)) twin.remove();
  lines.style.setProperty("--rows", all(".line, .gap", lines).length);
  if (!split) return;
  for (const line of all(":scope > .line", lines)) {
    const twin = line.cloneNode(true);
    twin.classList.add("twin");
    twin.ariaHidden = "true";
    line.before(twin);
  }
  // Every other row is left for notes.
  for (const line of all(".edit > .line", lines)) line.style.setProperty("--row", 2 * line.dataset.row + 1);
}

export async function openGap(gap, start = gap.dataset.start, stop = gap.dataset.stop) {
  const file = gap.closest(".file");
  const query = { gap: `${gap.dataset.start}-${gap.dataset.stop}`, lines: `${start}-${stop}`, shift: gap.dataset.shift };
  const rows = await get(file, `${numberOf(file)}/lines`, query);
  const first = rows.querySelector(".line");
  const hadFocus = gap.contains(document.activeElement);
  gap.replaceWith(rows);
  arrange(file);
  if (hadFocus) focusOn(first, { preventScroll: true });
}

// The row of a line, fetched first if it lies in a gap. Null if the file has no such line.
export async function lineOf(file, side, number) {
  const find = () => file.querySelector(`.line[data-${side}="${number}"]:not(.twin)`);
  for (const gap of all(".gap", file)) {
    const [start, stop] = [Number(gap.dataset.start), Number(gap.dataset.stop)];
    const at = number - 1 - (side === "old" ? gap.dataset.shift : 0);
    if (start <= at && at < stop) await openGap(gap, Math.max(start, at - AROUND), Math.min(stop, at + AROUND + 1));
  }
  return find();
}

export function focusOn(element, options) {
  element.tabIndex = -1;
  element.focus(options);
}

export function stepLine(line, step) {
  const lines = all(".file:not(.shut, [hidden]) .line:not(.twin)", panelOf(line));
  const next = lines[lines.indexOf(line) + step];
  if (!next) return;
  focusOn(next, { preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}

// A selection stays in the column where it began.
function keepToColumn(event) {
  const lines = event.target.closest(".split");
  const isOld = Boolean(event.target.closest(".twin, .line.removed"));
  lines?.classList.toggle("from-old", isOld);
  lines?.classList.toggle("from-new", !isOld);
}

export function startLines(page, panel) {
  const button = panel.querySelector("[data-does=split]");
  const arrangeAll = () => all(".file", panel).forEach(arrange);
  const followChoice = () => {
    if (button.ariaPressed === String(prefersSplit())) return;
    button.ariaPressed = prefersSplit();
    arrangeAll();
  };
  button.ariaPressed = prefersSplit();
  page.listen(document, "diff:layout", followChoice);
  page.listen(window, "storage", followChoice);
  page.listen(wide, "change", arrangeAll);
  panel.addEventListener("pointerdown", keepToColumn);
}
