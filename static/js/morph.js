// Makes a node equal to a newer copy in place, so focus, scroll and open folds survive.

// The person sets these, and the server's copy does not know of them.
const THEIRS = new Set(["open", "aria-current", "data-shown"]);

export function morph(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  if (node.matches("[data-keep], textarea, select, input:not([type=hidden])")) return;
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (THEIRS.has(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  morphChildren(node, wanted);
}

function morphChildren(parent, wanted) {
  const ids = new Set([...wanted.children].map((child) => child.id));
  for (const child of [...parent.children]) if (child.id && !ids.has(child.id)) child.remove();
  let place = parent.firstChild;
  for (const child of [...wanted.childNodes]) {
    const match = counterpart(place, child);
    if (!match) {
      parent.insertBefore(child, place);
      continue;
    }
    // What stood before the match goes, since moving the match itself would cost it the focus.
    while (place !== match) {
      const passed = place;
      place = place.nextSibling;
      passed.remove();
    }
    morph(match, child);
    place = match.nextSibling;
  }
  while (place) {
    const extra = place;
    place = place.nextSibling;
    extra.remove();
  }
}

function counterpart(place, wanted) {
  const id = wanted.getAttribute?.("id") ?? null;
  for (let node = place; node; node = node.nextSibling) {
    if (node.nodeName === wanted.nodeName && (node.getAttribute?.("id") ?? null) === id) return node;
    if (!id) return null;
  }
  return null;
}
