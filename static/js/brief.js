// The brief form: a pasted brief fills it, and TOUCH completes paths.
const form = document.getElementById("brief");
const { task, touch, description } = form.elements;
const changed = () => form.dispatchEvent(new Event("input"));

async function fillFrom(box) {
  const text = box.value;
  const body = new URLSearchParams({ text, csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value });
  const fields = await (await fetch(form.dataset.pasted, { method: "POST", body })).json();
  if (!fields.task || box.value !== text) return;
  box.value = "";
  for (const [name, value] of Object.entries(fields)) if (value) form.elements[name].value = value;
  changed();
}

form.addEventListener("input", ({ target, inputType, data }) => {
  const mayBeWhole = target === task || (target === description && !task.value.trim());
  const cameAtOnce = ["insertFromPaste", "insertFromDrop"].includes(inputType) || data?.length > 1;
  if (mayBeWhole && cameAtOnce) fillFrom(target);
});

const list = Object.assign(document.createElement("ul"), { className: "card completions mono", id: "completions", hidden: true });
list.setAttribute("role", "listbox");
list.setAttribute("aria-label", "Paths");
touch.after(list);
touch.setAttribute("aria-controls", list.id);
touch.setAttribute("aria-autocomplete", "list");

const typedWord = () => touch.value.slice(0, touch.selectionStart).match(/[^\s,]*$/)[0];
const chosen = () => list.querySelector("[aria-selected=true]");

function choose(option) {
  chosen()?.removeAttribute("aria-selected");
  option.setAttribute("aria-selected", "true");
  touch.setAttribute("aria-activedescendant", option.id);
}

function accept(option) {
  const path = /[\s,]/.test(option.textContent) ? `"${option.textContent}"` : option.textContent;
  touch.setRangeText(path, touch.selectionStart - typedWord().length, touch.selectionStart, "end");
  changed();
  offer();
}

async function offer() {
  const typed = typedWord();
  const { paths } = typed ? await (await fetch(`${form.dataset.paths}&${new URLSearchParams({ typed })}`)).json() : { paths: [] };
  if (typed !== typedWord()) return;
  list.replaceChildren(...paths.map((path, n) => Object.assign(document.createElement("li"), { id: `path-${n}`, role: "option", textContent: path })));
  list.hidden = !paths.length || document.activeElement !== touch;
  touch.removeAttribute("aria-activedescendant");
  // A whole folder is a fine answer, so Tab then moves on.
  if (paths.length && !typed.endsWith("/")) choose(list.firstChild);
}

touch.addEventListener("input", offer);
touch.addEventListener("blur", () => (list.hidden = true));
touch.addEventListener("keydown", (event) => {
  if (list.hidden || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (event.key === "ArrowDown") choose(chosen()?.nextSibling ?? list.firstChild);
  else if (event.key === "ArrowUp") choose(chosen()?.previousSibling ?? list.lastChild);
  else if (["Tab", "Enter"].includes(event.key) && chosen()) accept(chosen());
  else if (event.key === "Escape") list.hidden = true;
  else return;
  event.preventDefault();
});
list.addEventListener("mousedown", (event) => {
  event.preventDefault();
  if (event.target.matches("li")) accept(event.target);
});
if (!task.value) task.focus();
