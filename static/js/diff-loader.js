// Loads the files of a diff as they come near the screen.
import { arrange } from "./diff-lines.js";
import { liftNotes, placeNotes } from "./diff-notes.js";
import { all, complain, get, numberOf } from "./diff-server.js";

const BATCH = 24;
// A diff within these limits loads whole, so that the browser's own search covers all of it.
const WHOLE = { files: 300, lines: 8000 };

async function settle(file) {
  arrange(file);
  liftNotes(file);
  await placeNotes(file);
}

function fill(file, fresh) {
  if (file.matches(".stub")) {
    file.classList.remove("stub");
    file.classList.add(...fresh.classList);
    Object.assign(file, { tabIndex: -1, ariaLabel: fresh.ariaLabel });
    file.append(...fresh.children);
  } else {
    liftNotes(file);
    file.querySelector(".body").replaceWith(fresh.querySelector(".body"));
  }
  return settle(file);
}

export class Loader {
  near = new Set();
  requests = 0;
  #loading = new Map();
  #ignoresWhitespace = false;

  constructor(page, panel) {
    Object.assign(this, { page, panel, files: all(".file", panel) });
    for (const file of this.files) {
      if (file.dataset.lines) file.style.setProperty("--lines", file.dataset.lines);
      else this.#loading.set(file, settle(file).catch((error) => complain(panel, error)));
    }
  }

  async follow(onFirstSight) {
    const loadNear = () => this.load([...this.near]).catch((error) => complain(this.panel, error));
    const noteNear = (entries) => {
      if (!this.near.size) queueMicrotask(onFirstSight);
      for (const { target, isIntersecting } of entries) this.near[isIntersecting ? "add" : "delete"](target);
      // After a pause, so that dragging the scroll bar does not load all that it passes.
      setTimeout(loadNear, 30);
    };
    this.page.observe(new IntersectionObserver(noteNear, { rootMargin: "1500px 0px" }), ...this.files);
    this.page.listen(document, "live:topics", ({ detail }) => detail.includes("reconnected") && loadNear());
    await new Promise((wake) => setTimeout(wake, 150));
    await this.#loadRestIfSmall();
  }

  load(wanted) {
    const missing = wanted.filter((file) => !this.#loading.has(file));
    const batches = missing.filter((file) => file.dataset.unfolded).map((file) => [file]);
    const usual = missing.filter((file) => !file.dataset.unfolded);
    while (usual.length) batches.push(usual.splice(0, BATCH));
    for (const batch of batches) {
      this.requests += 1;
      const done = this.#fetch(batch).finally(() => (this.requests -= 1));
      for (const file of batch) this.#loading.set(file, done);
    }
    return Promise.all(wanted.map((file) => this.#loading.get(file)));
  }

  async unfold(file) {
    file.dataset.unfolded = "yes";
    this.#loading.delete(file);
    await this.load([file]);
  }

  async setIgnoreWhitespace(wanted) {
    this.#ignoresWhitespace = wanted;
    this.#loading.clear();
    await this.load([...this.near]);
    await this.#loadRestIfSmall();
  }

  async #fetch(batch) {
    const asked = this.#ignoresWhitespace;
    const query = { files: batch.map(numberOf) };
    if (asked) query["ignore-whitespace"] = "";
    if (batch[0].dataset.unfolded) query.unfold = "";
    try {
      const fresh = [...(await get(this.panel, "", query)).children];
      if (asked !== this.#ignoresWhitespace) return;
      if (!fresh[0].matches(".file")) throw new Error(fresh[0].textContent);
      await Promise.all(batch.map((file, at) => fill(file, fresh[at])));
    } catch (error) {
      for (const file of batch) this.#loading.delete(file);
      throw error;
    }
  }

  async #loadRestIfSmall() {
    const { files, page } = this;
    const lines = files.reduce((sum, file) => sum + Number(file.dataset.lines ?? 0), 0);
    if (files.length > WHOLE.files || lines > WHOLE.lines) return;
    for (let at = 0; at < files.length && !page.signal.aborted; at += BATCH) await this.load(files.slice(at, at + BATCH));
  }
}
