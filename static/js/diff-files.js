// The files of a diff: which one is current, folding, filtering and Viewed marks.
import { all, complain, numberOf, post } from "./diff-server.js";

const HOLD_MS = 1500;

export class Files {
  // Where the page was when a file was chosen by hand. The choice holds until it scrolls away.
  #chosenAt = null;
  #held = null;
  #holdTimer;

  constructor(page, panel, loader) {
    Object.assign(this, { page, panel, loader, list: loader.files, links: all(".diff-tree a", panel) });
    this.current = this.list[0];
    this.#markCurrent(this.current);
  }

  follow() {
    const { page } = this;
    page.listen(window, "scroll", () => this.#followScroll(), { passive: true });
    page.listen(window, "scrollend", () => setTimeout(() => this.#followScroll(), 50));
    for (const input of ["wheel", "pointerdown", "keydown"]) page.listen(window, input, () => (this.#held = null), { capture: true, passive: true });
    page.observe(new ResizeObserver(() => this.#holdStill()), this.panel);
    const linked = this.list.find((file) => `#${file.id}` === location.hash);
    // After Back or a reload, the page has scrolled before it is known which files are near.
    return Promise.all([this.goTo(linked), this.loader.follow(() => this.#followScroll())]);
  }

  choose(file) {
    this.#chosenAt = file.getBoundingClientRect().top;
    this.#markCurrent(file);
  }

  async goTo(file) {
    if (!file) return;
    file.scrollIntoView();
    this.choose(file);
    this.#held = file;
    clearTimeout(this.#holdTimer);
    await this.loader.load([file]);
    if (this.#held === file) file.focus({ preventScroll: true });
    this.#letGoSoon();
  }

  neighbour(step, suits = () => true) {
    const at = Number(numberOf(this.current));
    const onward = step > 0 ? this.list.slice(at + 1) : this.list.slice(0, at).reverse();
    return onward.find((file) => !file.hidden && suits(file));
  }

  unviewedNeighbour(step) {
    return this.neighbour(step, (file) => !this.isViewed(file));
  }

  firstShown() {
    return this.list.find((file) => !file.hidden);
  }

  fold(file, shut = !file.matches(".shut")) {
    if (file.matches(".stub")) return;
    const isStuck = file.firstElementChild.getBoundingClientRect().top > file.getBoundingClientRect().top + 2;
    file.classList.toggle("shut", shut);
    file.querySelector(".name").ariaExpanded = !shut;
    if (isStuck) file.scrollIntoView();
    this.choose(file);
  }

  isViewed(file) {
    return this.links[numberOf(file)].matches(".viewed");
  }

  markViewed(file, viewed) {
    this.#showViewed(file, viewed);
    post(file, `${numberOf(file)}/viewed`, { viewed }).catch((error) => {
      this.#showViewed(file, !viewed);
      complain(this.panel, error);
    });
  }

  filter(text) {
    const wanted = text.trim().toLowerCase();
    this.links.forEach((link, at) => (link.hidden = this.list[at].hidden = !link.title.toLowerCase().includes(wanted)));
    for (const folder of all(".diff-tree details", this.panel)) folder.hidden = !folder.querySelector("a:not([hidden])");
    this.panel.querySelector("#diff-no-match").hidden = Boolean(this.firstShown());
    if (this.current.hidden) this.#markCurrent(this.firstShown() ?? this.current);
  }

  #markCurrent(file) {
    this.current.classList.remove("current");
    this.links[numberOf(this.current)].ariaCurrent = null;
    this.current = file;
    file.classList.add("current");
    const link = this.links[numberOf(file)];
    link.ariaCurrent = "true";
    const tree = link.closest(".diff-tree > div");
    tree.scrollTop = Math.min(link.offsetTop, Math.max(tree.scrollTop, link.offsetTop + link.offsetHeight - tree.clientHeight));
  }

  #followScroll() {
    if (this.#held) return;
    if (this.#chosenAt !== null && Math.abs(this.current.getBoundingClientRect().top - this.#chosenAt) < 4) return;
    this.#chosenAt = null;
    const edge = this.panel.querySelector(".diff-bar").getBoundingClientRect().bottom;
    const below = [...this.loader.near].filter((file) => file.getBoundingClientRect().bottom > edge + 16);
    if (below.length) this.#markCurrent(this.list[Math.min(...below.map(numberOf))]);
  }

  #letGoSoon() {
    clearTimeout(this.#holdTimer);
    this.#holdTimer = setTimeout(() => (this.loader.requests ? this.#letGoSoon() : (this.#held = null)), HOLD_MS);
  }

  // Files above grow as they load. The one that was asked for stays put until the reader moves.
  #holdStill() {
    if (!this.#held) return;
    this.#held.scrollIntoView();
    this.choose(this.#held);
    this.#letGoSoon();
  }

  #showViewed(file, viewed) {
    const { panel } = this;
    file.querySelector("[data-does=viewed]").checked = viewed;
    this.links[numberOf(file)].classList.toggle("viewed", viewed);
    panel.querySelector("#diff-viewed").textContent = panel.querySelector("progress").value = all(".diff-tree .viewed", panel).length;
    this.fold(file, viewed);
  }
}
