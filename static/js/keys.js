// Keys, and the presses and clicks that were not meant for this page.
import { current, onEachPage } from "./page.js";

// The browser does not say when it gives up leaving, as it does after Stop.
const LEAVING_MS = 2000;
let leaving = null;

// A page stays on the screen until the next one arrives, and must decide nothing more meanwhile.
function noteLeaving({ defaultPrevented }) {
  if (defaultPrevented) return;
  clearTimeout(leaving);
  leaving = setTimeout(() => (leaving = null), LEAVING_MS);
}

// Many keyboards need AltGr or Option to type a bracket.
const isChord = ({ key, ctrlKey, metaKey, altKey }) => metaKey || (altKey ? /\w/.test(key) : ctrlKey);

// Tab can take the focus out of an open dialog, and a closed one keeps it until the next frame.
const isTyping = ({ target }) =>
  document.querySelector("dialog[open]") || target.matches(":is(input:not([type=checkbox]), textarea, select):not(dialog *)");

document.addEventListener("keydown", (event) => {
  if (event.repeat || current.signal.aborted) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !leaving) event.target.form?.requestSubmit();
  if (isTyping(event) || isChord(event)) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.href || !leaving) control.click();
});

addEventListener("submit", (event) => event.target.method !== "dialog" && noteLeaving(event));
addEventListener("click", (event) => event.target.closest("a[data-key]") && !event.ctrlKey && !event.metaKey && noteLeaving(event));

// The first half of a double click may have sent a form, or opened this page with Approve under the pointer.
onEachPage(({ body }) => {
  let sawFirstHalf = false;
  const check = (event) => {
    sawFirstHalf ||= event.detail === 1;
    if (event.detail < 2 || !event.target.closest("button") || (sawFirstHalf && !leaving)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  body.addEventListener("click", check, { capture: true });
});
