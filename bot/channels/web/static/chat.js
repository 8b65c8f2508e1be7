// The chat panel: the welcome, the turns, the crop picker and the question box.

const CROPS_IN_WELCOME = 7;
const REFUSALS = { 429: "问得太频繁了，请过一分钟再试", 503: "现在问的人太多，请稍后再试" };

class Chat {
  /** `onclose` is null on the full page, which cannot be closed. */
  constructor(conversation, settings, onclose) {
    this.conversation = conversation;
    this.settings = settings;
    this.drawn = new Map();
    this.log = el("div.log", { role: "log", "aria-label": "对话" });
    this.scroller = el("div.scroller", el("div.column", this.welcome(), this.log));
    this.picker = this.cropPicker();
    this.restart = button(".plain", "新对话", () => this.startAgain());
    const parts = [this.header(onclose), this.scroller, this.moreBelow(), this.picker, this.composer()];
    this.element = el(onclose ? "div.chat" : "main.chat", parts);
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || isComposing(event)) return;
      if (!this.picker.hidden) this.showPicker(false);
      else if (onclose) onclose();
    });
    conversation.onchange = () => this.update();
  }

  header(onclose) {
    const { server } = this.conversation;
    return el(
      "header.bar",
      el("img", { src: `${server}web/icon.svg`, alt: "" }),
      el(onclose ? "h2" : "h1", this.settings.name),
      this.restart,
      onclose ? button(".plain", "收起", onclose) : el("a.plain", { href: `${server}explore` }, "图谱"),
    );
  }

  welcome() {
    const { examples, crops, contact } = this.settings;
    const more = crops.length > CROPS_IN_WELCOME && button(".crop", "更多…", () => this.showPicker(true));
    return el(
      "section.welcome",
      el("h2", "庄稼出了什么毛病？"),
      el("p.lead", "说说是什么作物、哪个部位、什么样子，我按资料帮您查。"),
      el("h3", "可以这样问"),
      el("div.examples", examples.map((text) => button(".example", text, () => this.choose(text)))),
      crops.length > 0 && el("h3", "或者先选作物"),
      el("div.crops", this.cropButtons(crops.slice(0, CROPS_IN_WELCOME)), more),
      el("p.note", `回答仅供参考，用药以农药标签为准。拿不准请问当地植保站${contact ? `：${contact}` : "。"}`),
    );
  }

  /** Says that an answer goes on below, where a diagnosis has its question. */
  moreBelow() {
    const scroll = () => this.scroller.scrollBy({ top: this.scroller.clientHeight * 0.7 });
    const hint = button("", "往下看 ↓", scroll, { tabindex: -1, "aria-hidden": true, hidden: "" });
    const update = () => {
      const last = [...this.log.querySelectorAll(".block:not(.source), .choice:first-child")].pop();
      hint.hidden = !last || last.getBoundingClientRect().top < this.scroller.getBoundingClientRect().bottom - 24;
    };
    this.scroller.addEventListener("scroll", update);
    new ResizeObserver(update).observe(this.log);
    return el("div.more-below", hint);
  }

  cropButtons(crops) {
    const pick = (crop) => {
      const { last } = this.conversation;
      // After a question from the assistant, the crop is the reply to it.
      const isAsked = last && last.answer && last.answer.status === "clarify";
      this.choose(isAsked ? crop : `${crop}有哪些病虫害`);
    };
    return crops.map((crop) => button(".crop", crop, () => pick(crop)));
  }

  cropPicker() {
    const crops = el("div.crops", this.cropButtons(this.settings.crops));
    const content = el("div.column", el("h3", "您种的是什么？"), crops);
    return el("section.picker", { hidden: "", "aria-label": "选作物" }, content);
  }

  showPicker(isShown) {
    this.picker.hidden = !isShown;
    this.pickerButton.setAttribute("aria-expanded", isShown);
    (isShown ? this.picker.querySelector("button") : this.pickerButton).focus();
  }

  composer() {
    const submit = (event) => {
      event.preventDefault();
      const text = this.input.value.trim();
      if (!text || !this.conversation.ask(text)) return;
      this.input.value = "";
      grow();
      // A phone's keyboard would cover the answer.
      if (matchMedia("(pointer: coarse)").matches) this.focusLastTurn();
    };
    const grow = () => {
      this.input.style.height = "";
      if (this.input.value) this.input.style.height = `${this.input.scrollHeight + 4}px`;
    };
    this.input = el("textarea", {
      rows: 1,
      placeholder: "请写下问题",
      "aria-label": "您的问题",
      enterkeyhint: "send",
      oninput: grow,
      onkeydown: (event) => event.key === "Enter" && !event.shiftKey && !isComposing(event) && submit(event),
    });
    this.pickerButton = button(".pick", "作物", () => this.showPicker(this.picker.hidden), {
      "aria-label": "选作物",
      "aria-expanded": false,
    });
    this.pickerButton.hidden = !this.settings.crops.length;
    this.send = el("button.send", { type: "submit" }, "发送");
    return el("form.composer", { onsubmit: submit }, el("div.column", this.pickerButton, this.input, this.send));
  }

  choose(text, label) {
    if (!this.conversation.ask(text, label)) return;
    if (!this.picker.hidden) this.showPicker(false);
    this.focusLastTurn();
  }

  /** The button that was pressed has gone, and a keyboard user must not lose their place. */
  focusLastTurn() {
    this.log.lastChild.firstChild.focus({ preventScroll: true });
  }

  startAgain() {
    if (!confirm("清空这段对话，重新开始？")) return;
    this.conversation.clear();
    this.scroller.scrollTop = 0;
    this.scroller.querySelector("button").focus();
  }

  /** Redraws only what has changed, so that a screen reader says only what is new. */
  update() {
    const { turns, last, sending } = this.conversation;
    for (const [at, view] of this.drawn) {
      if (turns.some((turn) => turn.at === at)) continue;
      view.element.remove();
      this.drawn.delete(at);
    }
    const changed = turns.filter((turn) => this.drawTurn(turn, turn === last, turn === sending));
    this.restart.hidden = !turns.length;
    this.send.setAttribute("aria-disabled", Boolean(sending));
    if (changed.includes(last)) this.reveal();
  }

  drawTurn(turn, isLast, isSending) {
    if (!this.drawn.has(turn.at)) {
      const element = el("div.turn", el("p.question", { tabindex: -1 }, el("span.unseen", "您："), turn.label));
      this.drawn.set(turn.at, { element, reply: element.appendChild(el("div")) });
      this.log.append(element);
    }
    const view = this.drawn.get(turn.at);
    // Older choices, such as 更多, would mean something else by now.
    if (!isLast) view.reply.querySelectorAll(".choices").forEach((choices) => choices.remove());
    const state = turn.answer ? "answered" : isSending ? "sending" : isLast ? "failed" : "dropped";
    if (state === view.state) return false;
    view.state = state;
    fill(view.reply, this.reply(turn, state, isLast));
    return true;
  }

  reply(turn, state, isLast) {
    if (state === "sending") return el("p.waiting", "正在查资料…");
    if (state === "dropped") return el("p.note", "这个问题没有得到回答。");
    if (state === "failed") {
      const retry = () => this.conversation.deliver() && this.focusLastTurn();
      const advice = el("p.note", "如果有人农药中毒，请直接拨打120。");
      const reason = `${REFUSALS[this.conversation.failure] || "没连上"}，您的问题还在。`;
      return el("div.answer.failed", el("p", reason), advice, button(".choice", "再试一次", retry));
    }
    const answer = drawAnswer(turn, this.conversation, this.settings.ratings);
    const choices = isLast ? turn.answer.choices : [];
    const buttons = choices.map(({ label, text }) => button(".choice", label, () => this.choose(text, label)));
    fill(answer.querySelector(".choices"), buttons);
    return answer;
  }

  /** An answer is read from its top, so the view stops at its question. */
  reveal() {
    if (this.log.lastChild) this.scroller.scrollTop = this.log.lastChild.offsetTop - 10;
  }
}
