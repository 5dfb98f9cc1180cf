// The side panel of the selected node. The server draws it, from templates/result/node.html.

import { element } from "./elements.js";
import { Grouping } from "./grouping.js";
import { saveAllNames, saveName, unsavedName } from "./names.js";
import { ask, post } from "./requests.js";

export class Panel {
  #loading = null;
  #isEditing = false;

  /** `urls` has, for each side, the address that a node's id is added to. */
  constructor(place, outline, viewport, urls) {
    Object.assign(this, { place, outline, viewport, urls });
    outline.element.addEventListener("choose", () => this.open());
    outline.element.addEventListener("select", () => this.isOpen && this.open());
    place.addEventListener("click", ({ target }) => {
      if (target.closest("[data-close]")) this.close();
      else if (target.closest("[data-other]")) outline.switchSide();
      else if (target.closest("[data-all]")) this.#showAllCandidates();
      else if (target.dataset.preview) this.grouping.show(target.dataset.preview);
    });
    place.addEventListener("submit", (event) => {
      const { dataset } = event.target;
      if ("name" in dataset || "edit" in dataset) event.preventDefault();
      if ("edit" in dataset) this.#edit(event.target, new FormData(event.target, event.submitter));
    });
    place.addEventListener("input", ({ target }) => {
      if (target.name === "name") this.#name(target);
    });
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.isOpen && this.close());
    // A page that the browser brings back from its memory still shows the edit that left it.
    window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  }

  get isOpen() {
    return !this.place.hidden;
  }

  async open() {
    const { side, id } = this.outline.selected;
    const url = `${this.urls[side]}${id}/`;
    if (this.isOpen && url === this.url) return;
    this.url = url;
    this.#setOpen(true);
    history.replaceState(null, "", `#node-${side}-${id}`);
    this.#loading?.abort();
    this.#loading = new AbortController();
    this.place.ariaBusy = true;
    const hadFocus = this.place.contains(document.activeElement);
    try {
      this.place.innerHTML = await (await ask(url, { signal: this.#loading.signal })).text();
      this.shown = { side, id };
      this.#prepare();
    } catch (error) {
      if (error.name === "AbortError") return;
      this.url = null;
      this.place.replaceChildren(element("p", "notice error", error.message));
    }
    this.place.ariaBusy = false;
    this.place.scrollTop = 0;
    if (hadFocus) this.place.focus();
  }

  close() {
    this.#setOpen(false);
    history.replaceState(null, "", location.pathname + location.search);
    this.outline.current.element.focus({ preventScroll: true });
  }

  /** The page makes room for the panel, and the selected node stays at the same height. */
  #setOpen(isOpen) {
    const top = () => this.outline.current.element.getBoundingClientRect().top;
    const before = top();
    this.place.hidden = !isOpen;
    document.body.classList.toggle("with-panel", isOpen);
    this.viewport.layOut();
    window.scrollBy(0, top() - before);
  }

  #prepare() {
    for (const bar of this.place.querySelectorAll(".panel-bar")) {
      for (const [name, value] of Object.entries(bar.dataset)) bar.style.setProperty(`--${name}`, `${value}%`);
    }
    this.place.querySelector("[data-other]").hidden = !this.outline.hasOtherSide;
    const name = this.place.querySelector("[data-name] [name=name]");
    if (name) name.value = unsavedName(name.form.action) ?? name.value;
    const form = this.place.querySelector("[data-grouping]");
    this.grouping = form && new Grouping(form, (values) => this.#edit(form, values));
  }

  async #showAllCandidates() {
    const list = this.place.querySelector(".panel-candidates");
    try {
      const whole = element("template");
      whole.innerHTML = await (await ask(`${this.url}?all`)).text();
      if (!list.isConnected) return;
      list.replaceWith(whole.content.querySelector(".panel-candidates"));
      this.place.querySelector("[data-all]").remove();
      this.place.focus({ preventScroll: true });
    } catch (error) {
      this.#say(error.message, "error");
    }
  }

  #name(input) {
    const { side, id } = this.shown;
    saveName(input, {
      url: input.form.action,
      token: input.form.csrfmiddlewaretoken,
      done: (name) => this.outline.rename(side, id, name),
    });
  }

  /** The page is left only once the edit has been made, so one that fails loses nothing that was typed. */
  async #edit(form, values) {
    if (this.#isEditing) return;
    this.#isEditing = true;
    this.#say("Making the edit…", "neutral");
    const began = performance.now();
    try {
      if (!await saveAllNames()) throw new Error("The edit was not made, as a name is not saved yet.");
      // A form may have a field called "action", which hides the property.
      const version = await post(form.getAttribute("action"), values);
      for (;;) {
        const { ended, stage, error } = await (await ask(version.status)).json();
        if (error) throw new Error(error);
        if (ended) return location.assign(version.url);
        const waited = performance.now() - began;
        if (waited > 1000) this.#say(`${stage}…`, "neutral");
        await new Promise((resolve) => { setTimeout(resolve, Math.min(Math.max(waited / 20, 20), 500)); });
      }
    } catch (error) {
      this.#say(error.message, "error");
      this.#isEditing = false;
    }
  }

  #say(words, tone) {
    const notice = this.place.querySelector("[data-notice]");
    if (notice && notice.textContent !== words) Object.assign(notice, { textContent: words, className: `notice ${tone}`, hidden: false });
  }
}
