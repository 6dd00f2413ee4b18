// A ticket's page follows its lane, but never swaps the commit that the person is judging.
import { hasTypedText, onEachPage } from "./page.js";

const isBusy = () => document.querySelector("dialog[open]") || hasTypedText();

const diffCommitIn = (page) => page.getElementById("diff-moved")?.dataset.ends.split(" ")[1];

function holdBack(update) {
  document.getElementById("lane-moved").hidden = false;
  update.preventDefault();
}

function beforeUpdate(event, tab, firstView) {
  const shown = event.target;
  const wanted = event.detail.dataset;
  if (shown.dataset.state === "at_gate" && wanted.head !== shown.dataset.head) return holdBack(event);
  // With no tab chosen, the page turns to the diff once there is one to judge.
  const [wantedTab] = wanted.view.split(" ");
  const hasTurned = wantedTab === "diff" ? wanted.view !== firstView : wantedTab && wantedTab !== tab;
  if (hasTurned && !isBusy()) {
    event.preventDefault();
    location.reload();
    return;
  }
  // Approve must never stand above the diff of another commit.
  const drawn = diffCommitIn(document);
  if (wanted.state === "at_gate" && drawn && drawn !== diffCommitIn(event.detail.ownerDocument)) return holdBack(event);
  for (const link of event.detail.querySelectorAll("#tabs a")) {
    if (link.id !== `tab-${tab}`) link.removeAttribute("aria-current");
  }
}

onEachPage(({ body }) => {
  const ticket = body.querySelector("#ticket");
  if (!ticket) return;
  const [tab, firstView] = [body.querySelector("#tabs").dataset.tab, ticket.dataset.view];
  ticket.addEventListener("live:update", (event) => event.target === ticket && beforeUpdate(event, tab, firstView));
});

// What is typed in a dialog outlasts a look at another tab or lane. A form's address names both ticket and verb.
document.addEventListener("input", ({ target }) => target.matches("dialog textarea") && sessionStorage.setItem(target.form.action, target.value));
document.addEventListener("submit", ({ target }) => target.closest("dialog") && sessionStorage.removeItem(target.action));

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[data-opens]");
  const dialog = opener && document.getElementById(opener.dataset.opens);
  const box = dialog?.querySelector("textarea");
  if (box) box.value ||= sessionStorage.getItem(box.form.action) ?? "";
  // A dialog speaks of the audit or the plan that was on the screen when it opened.
  const field = opener?.form && dialog.querySelector("[name=audit], [name=plan]");
  if (field) field.value = opener.form.elements[field.name].value;
});
