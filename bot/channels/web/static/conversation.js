// The conversation, kept in the browser so that it survives a reload or a dropped connection.

const FORMAT = 1;
const KEPT_TURNS = 30;
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;
const RETRY_MS = [1000, 3000];

function newId() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

/** A turn is {id, at, text, label}, and later has `answer` and `helpful`. */
class Conversation {
  constructor(server) {
    this.server = server;
    this.key = `cropdoc ${server}`;
    this.sending = null;
    // The status of the last failed attempt, if the server replied.
    this.failure = undefined;
    this.onchange = () => {};
    this.load();
    addEventListener("online", () => this.deliver());
    addEventListener("storage", (event) => {
      if (event.key !== this.key || this.sending) return;
      this.load();
      this.onchange();
    });
  }

  get last() {
    return this.turns[this.turns.length - 1];
  }

  load() {
    let saved = { session: "", turns: [] };
    try {
      const stored = JSON.parse(localStorage.getItem(this.key));
      if (stored.format === FORMAT) saved = stored;
    } catch (error) {
      // Nothing is stored, or the browser forbids storage. The chat works without it.
    }
    this.session = saved.session;
    this.turns = saved.turns.filter((turn) => Date.now() - turn.at < KEPT_MS);
  }

  save() {
    this.turns = this.turns.slice(-KEPT_TURNS);
    try {
      const { session, turns } = this;
      localStorage.setItem(this.key, JSON.stringify({ format: FORMAT, session, turns }));
    } catch (error) {
      // As above.
    }
    this.onchange();
  }

  clear() {
    this.session = "";
    this.turns = [];
    this.sending = null;
    this.save();
  }

  /** False while the last question is still on its way. */
  ask(text, label) {
    if (this.sending) return false;
    this.turns.push({ id: newId(), at: Date.now(), text, label: label || text });
    this.deliver();
    return true;
  }

  /** Sends the last question if it has no answer. The server knows a repeat by the turn's id. */
  async deliver() {
    const turn = this.last;
    if (!turn || turn.answer || this.sending) return;
    this.sending = turn;
    this.save();
    for (const pause of [0, ...RETRY_MS]) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      if (this.sending !== turn) return;
      try {
        turn.answer = await this.attempt(turn);
        break;
      } catch (error) {
        this.failure = error.status;
        if (error.status <= 500 || !navigator.onLine) break;
      }
    }
    if (this.sending !== turn) return;
    this.sending = null;
    this.save();
  }

  async attempt(turn) {
    const send = () => this.call("ask", { session: this.session, turn: turn.id, text: turn.text });
    try {
      if (this.session) return await send();
    } catch (error) {
      // 401: the server has restarted, and has forgotten every session.
      if (error.status !== 401) throw error;
    }
    this.session = (await this.call("session", {})).session;
    this.save();
    return send();
  }

  async rate(turn, helpful) {
    await this.call("rate", { answer: turn.answer.id, helpful });
    // Another tab may have replaced the turns since this one was drawn.
    for (const each of [turn, ...this.turns]) if (each.id === turn.id) each.helpful = helpful;
    this.save();
  }

  call(name, body) {
    return fetchJson(`${this.server}web/chat/${name}`, body);
  }
}
