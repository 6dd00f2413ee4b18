// Reviewers' findings and the person's comments, each under its line.
import { focusOn, lineOf } from "./diff-lines.js";
import { all, numberOf, panelOf, post } from "./diff-server.js";

const blankFormOf = (part) => panelOf(part).querySelector("#diff-form")?.content.firstElementChild;

function holderUnder(line) {
  if (line.nextElementSibling?.matches(".notes")) return line.nextElementSibling;
  const holder = document.createElement("div");
  holder.className = "notes";
  if (line.dataset.row) holder.style.setProperty("--row", 2 * line.dataset.row + 2);
  line.after(holder);
  return holder;
}

// A comment may be half typed. Without the focus, its next letters would be taken as keys.
function move(notes, holder) {
  const focused = document.activeElement;
  holder.append(...notes);
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

// Atop the file is where a note stays if its line cannot be shown.
export function liftNotes(file) {
  move(all(`.note[data-file="${numberOf(file)}"]`, panelOf(file)), file.querySelector(".file-notes"));
}

export async function placeNotes(file) {
  for (const note of all(".file-notes > .note", file)) {
    const line = await lineOf(file, note.dataset.side, Number(note.dataset.line));
    if (line) move([note], holderUnder(line));
  }
}

function countNotes(panel) {
  const notes = all(".note:not(.draft)", panel);
  for (const link of all("[data-notes]", panel)) delete link.dataset.notes;
  for (const { dataset } of notes) {
    const link = panel.querySelector(`[href="#file-${dataset.file}"]`);
    if (link) link.dataset.notes = Number(link.dataset.notes ?? 0) + 1;
  }
  const words = ["finding", "comment"].map((kind) => {
    const count = all(`.note.${kind}`, panel).length;
    return count && `${count} ${kind}${count > 1 ? "s" : ""}`;
  });
  const button = panel.querySelector("#diff-note-count");
  button.hidden = !notes.length;
  button.lastElementChild.textContent = words.filter(Boolean).join(", ");
}

function newForm(beside, place) {
  const form = document.importNode(blankFormOf(beside), true);
  Object.assign(form.dataset, place);
  return form;
}

export function startComment(clicked) {
  if (!blankFormOf(clicked)) return;
  const line = clicked.matches(".twin") ? clicked.nextElementSibling : clicked;
  const side = line.dataset.new ? "new" : "old";
  const holder = holderUnder(line);
  const form = holder.querySelector(".draft") ?? holder.appendChild(newForm(line, { file: numberOf(line), side, line: line.dataset[side] }));
  form.elements.text.focus();
}

export function editComment(note) {
  const form = newForm(note, note.dataset);
  form.elements.text.value = note.querySelector(".text").textContent;
  note.after(form);
  note.hidden = true;
  form.elements.text.focus();
}

const editedBy = (form) => panelOf(form).querySelector(`.comment[data-comment="${form.dataset.comment}"]`);

// The keyboard goes back to the line, so that reading carries on from there.
function leave(note) {
  const panel = panelOf(note);
  const line = note.closest(".notes")?.previousElementSibling;
  note.remove();
  if (line) focusOn(line, { preventScroll: true });
  countNotes(panel);
}

export function cancelComment(form) {
  editedBy(form)?.removeAttribute("hidden");
  leave(form);
}

export async function deleteComment(note) {
  await post(note, `comments/${note.dataset.comment}/delete`);
  leave(note);
}

async function saveComment(event) {
  const form = event.target;
  if (!form.matches(".draft")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const { comment, file, side, line } = form.dataset;
  try {
    const saved = await post(form, comment ? `comments/${comment}` : `${file}/comments`, { side, line, text: form.elements.text.value });
    editedBy(form)?.remove();
    form.before(saved);
    leave(form);
  } catch (error) {
    Object.assign(form.querySelector(".error"), { textContent: error.message, hidden: false });
    form.ariaBusy = null;
  }
}

export function startNotes(page, panel) {
  panel.classList.toggle("takes-comments", Boolean(blankFormOf(panel)));
  panel.addEventListener("submit", saveComment);
  countNotes(panel);
  // Without this, sending the ticket back would drop a comment that was typed but never saved.
  const hasUnsaved = () => all(".draft textarea", panel).some((field) => field.value.trim());
  page.listen(window, "beforeunload", (event) => hasUnsaved() && event.preventDefault());
}
