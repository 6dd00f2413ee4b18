// A diff panel's requests. Each starts from some part of the panel that it is for.
export const panelOf = (part) => part.closest(".diff");
export const all = (selector, within) => [...within.querySelectorAll(selector)];
export const numberOf = (part) => part.closest(".file").id.slice("file-".length);

async function ask(part, path, options) {
  const response = await fetch(panelOf(part).dataset.url + path, options).catch(() => {
    throw new Error("Sentinel's server is not answering. Try again when it is back.");
  });
  const text = await response.text();
  if (response.status === 422) throw new Error(text);
  if (!response.ok || response.redirected) throw new Error(`The server refused (${response.status}). Reload the page.`);
  const holder = document.createElement("template");
  holder.innerHTML = text;
  return holder.content;
}

export const get = (part, path, query) => ask(part, `${path}?${new URLSearchParams(query)}`);

export const post = (part, path, fields) =>
  ask(part, path, { method: "POST", body: new URLSearchParams(fields), headers: { "X-CSRFToken": panelOf(part).dataset.token } });

export function complain(panel, error) {
  const notice = panel.querySelector("#diff-error");
  notice.textContent = error?.message;
  notice.hidden = !error;
}
