// A diff panel's controls. Each `data-does` names one of the actions, and `data-key` gives it a key.
import { focusOn, openGap, setSplit, stepLine } from "./diff-lines.js";
import * as notes from "./diff-notes.js";
import { all, complain } from "./diff-server.js";

const filterOf = (files) => files.panel.querySelector("#diff-filter");
const fileOf = (files, control) => control.closest(".file") ?? files.current;

function flip(button) {
  button.ariaPressed = button.ariaPressed !== "true";
  return button.ariaPressed === "true";
}

function visit(files, element) {
  const file = element.closest(".file");
  if (file) files.fold(file, false);
  element.scrollIntoView({ block: "center" });
  focusOn(element, { preventScroll: true });
  if (file) files.choose(file);
}

async function stepEdit(files, step) {
  let file = files.current;
  const from = file.contains(document.activeElement) && document.activeElement.closest(".line");
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const isOnward = (line) => (from ? from.compareDocumentPosition(line) & side : step > 0 || file !== start);
  const start = file;
  while (file) {
    await files.loader.load([file]);
    const found = file.matches(".shut") ? [] : all(".edit > :first-child", file).filter(isOnward);
    if (found.length) return visit(files, found.at(step > 0 ? 0 : -1));
    if ((file = files.unviewedNeighbour(step))) files.choose(file);
  }
  files.choose(start);
}

async function nextNote(files) {
  const numbers = new Set(all(".note[data-file]", files.panel).map((note) => note.dataset.file));
  await files.loader.load([...numbers].map((number) => files.list[number]));
  const listed = all(".note:not([hidden], .file[hidden] *)", files.panel);
  const next = listed[(listed.indexOf(document.activeElement.closest(".note")) + 1) % listed.length];
  if (next) visit(files, next);
}

const ACTIONS = {
  tree(files, button) {
    files.panel.classList.toggle("tree-flipped");
    button.ariaPressed = filterOf(files).checkVisibility();
  },
  filter(files) {
    if (!filterOf(files).checkVisibility()) ACTIONS.tree(files, files.panel.querySelector("[data-does=tree]"));
    filterOf(files).select();
  },
  split: (files, button) => setSplit(button.ariaPressed !== "true"),
  "view-and-go"(files) {
    const file = files.current;
    if (file.matches(".stub")) return;
    files.markViewed(file, !files.isViewed(file));
    if (files.isViewed(file)) return files.goTo(files.unviewedNeighbour(1));
  },
  whitespace: (files, button) => files.loader.setIgnoreWhitespace(flip(button)),
  "next-file": (files) => files.goTo(files.neighbour(1)),
  "previous-file": (files) => files.goTo(files.neighbour(-1)),
  "next-edit": (files) => stepEdit(files, 1),
  "previous-edit": (files) => stepEdit(files, -1),
  "next-note": nextNote,
  viewed: (files, box) => files.markViewed(fileOf(files, box), box.checked),
  fold: (files, button) => files.fold(fileOf(files, button)),
  unfold: (files, button) => files.loader.unfold(fileOf(files, button)),
  "open-gap": (files, button) => openGap(button.closest(".gap"), button.dataset.start, button.dataset.stop),
  "open-all"(files) {
    const file = files.current;
    files.fold(file, false);
    return file.querySelector("[data-does=unfold]") ? files.loader.unfold(file) : Promise.all(all(".gap", file).map((gap) => openGap(gap)));
  },
  edit: (files, button) => notes.editComment(button.closest(".note")),
  delete: (files, button) => notes.deleteComment(button.closest(".note")),
  cancel: (files, button) => notes.cancelComment(button.closest(".note")),
};

async function onClick(files, event) {
  const { target } = event;
  const link = target.closest(".diff-tree a");
  const control = target.closest("[data-does]");
  if (target.closest(".file")) files.choose(target.closest(".file"));
  if (target.matches(".line")) notes.startComment(target);
  if (link) {
    event.preventDefault();
    history.replaceState(null, "", link.hash);
    await files.goTo(document.querySelector(link.hash));
  }
  if (control) {
    complain(files.panel, null);
    await ACTIONS[control.dataset.does](files, control);
  }
}

function onKey(files, event) {
  const { target, key } = event;
  const filter = filterOf(files);
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (target.matches(".line") && step) stepLine(target, step);
  else if (target.matches(".line") && key === "Enter") notes.startComment(target);
  else if (target === filter && key === "Enter") files.goTo(files.firstShown()).catch((error) => complain(files.panel, error));
  else if (target === filter && key === "Escape" && !filter.value) filter.blur();
  else if (target.matches(".draft textarea") && key === "Escape" && !target.value) notes.cancelComment(target.form);
  else return;
  event.preventDefault();
  if (document.activeElement.matches(".line")) files.choose(fileOf(files, document.activeElement));
}

export function startControls(files) {
  const { panel } = files;
  panel.addEventListener("click", (event) => onClick(files, event).catch((error) => complain(panel, error)));
  panel.addEventListener("keydown", (event) => onKey(files, event));
  filterOf(files).addEventListener("input", ({ target }) => files.filter(target.value));
}
