// Replies that the server has yet to acknowledge. They outlive the page, in the browser's storage.

export class Outbox {
  #prefix;
  #replies = new Map();
  // False when the browser refuses to store them, so that leaving the page would lose them.
  durable = true;

  constructor(owner) {
    this.#prefix = `evenhand:${owner}:`;
    this.#stored((storage) => {
      for (const key of Object.keys(storage).filter((name) => name.startsWith(this.#prefix))) {
        const reply = JSON.parse(storage.getItem(key));
        this.#replies.set(reply.turn, reply);
      }
    });
    // Tabs share one outbox, so none sends an answer that another has since changed, or misses a closed tab's.
    addEventListener("storage", ({ key, newValue }) => {
      if (!key?.startsWith(this.#prefix)) return;
      const turn = Number(key.slice(this.#prefix.length));
      if (newValue) this.#replies.set(turn, JSON.parse(newValue));
      else this.#replies.delete(turn);
    });
  }

  #stored(use) {
    try {
      use(localStorage);
    } catch {
      this.durable = false;
    }
  }

  get replies() {
    return [...this.#replies.values()].sort((a, b) => a.turn - b.turn);
  }

  get(turn) {
    return this.#replies.get(turn);
  }

  put(turn, fields) {
    const reply = { ...this.get(turn), ...fields, turn };
    this.#replies.set(turn, reply);
    this.#stored((storage) => storage.setItem(this.#prefix + turn, JSON.stringify(reply)));
  }

  // A reply that was changed on its way stays, to be sent again.
  acknowledge(reply) {
    if (this.get(reply.turn) !== reply) return;
    this.#replies.delete(reply.turn);
    this.#stored((storage) => storage.removeItem(this.#prefix + reply.turn));
  }
}
