// Marking words. Each carries its place in the original text, so a hidden name shifts no offset.

import { announce } from "./keys.js";

const place = (word) => word.dataset.at.split(" ").map(Number);

export class Marker {
  #holder;
  #changed;
  #cursor = -1;

  constructor(holder, changed) {
    this.#holder = holder;
    this.#changed = changed;
    holder.addEventListener("click", (event) => {
      const selection = getSelection();
      const dragged = selection.isCollapsed ? [] : this.#words.filter((word) => selection.containsNode(word.firstChild, true));
      for (const word of dragged) word.classList.add("marked");
      if (!dragged.length) event.target.closest("[data-at]")?.classList.toggle("marked");
      selection.removeAllRanges();
      changed(this.#spans());
    });
  }

  get #words() {
    return [...this.#holder.querySelectorAll("[data-at]")];
  }

  get active() {
    return this.#cursor >= 0;
  }

  // Neighbouring words make one span.
  #spans() {
    const spans = [];
    let joined = false;
    for (const word of this.#words) {
      const marked = word.classList.contains("marked");
      if (marked && joined) spans.at(-1)[1] = place(word)[1];
      else if (marked) spans.push(place(word));
      joined = marked;
    }
    return spans;
  }

  show(spans) {
    for (const word of this.#words) {
      const [start, end] = place(word);
      word.classList.toggle("marked", spans.some(([first, last]) => first < end && start < last));
    }
  }

  moveTo(index) {
    const words = this.#words;
    this.#cursor = Math.min(index, words.length - 1);
    words.forEach((word, at) => word.classList.toggle("cursor", at === this.#cursor));
    const word = words[this.#cursor];
    if (word) announce(word.textContent + (word.classList.contains("marked") ? ", marked" : ""));
  }

  key(key) {
    if (!this.active) return false;
    if (key === "ArrowRight") this.moveTo(this.#cursor + 1);
    else if (key === "ArrowLeft") this.moveTo(Math.max(0, this.#cursor - 1));
    else if (key === "Escape" || key === "Enter") this.moveTo(-1);
    else if (key === " ") {
      this.#words[this.#cursor].classList.toggle("marked");
      this.moveTo(this.#cursor);
    } else return false;
    this.#changed(this.#spans());
    return true;
  }
}
