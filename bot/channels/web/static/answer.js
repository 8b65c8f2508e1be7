// Draws one answer.

const MOST_GRAPH_LINKS = 3;

function paragraphs(lines) {
  return lines.map((line) => el(line.endsWith("？") ? "p.asking" : "p", line));
}

function titled(block, ...content) {
  const title = block.title && el("p.title", block.title);
  return el(`div.block.${block.kind}`, title, ...content, block.footer && el("p", block.footer));
}

function bulleted(block) {
  return titled(block, el("ul", block.lines.map((line) => el("li", line))));
}

function comparison(block) {
  const [header, ...rows] = block.rows;
  const head = el("tr", header.map((name) => (name ? el("th", { scope: "col" }, name) : el("td"))));
  const body = rows.map(([heading, ...cells]) =>
    el("tr", el("th", { scope: "row" }, heading), cells.map((cell) => el("td", cell))),
  );
  const table = el("table", el("thead", head), el("tbody", body));
  return titled(block, el("div.wide", { tabindex: 0, role: "group", "aria-label": block.title }, table));
}

function drawBlock(block, answer) {
  if (block.kind === "warning") {
    const lines = [block.title, ...block.lines, block.footer].filter(Boolean);
    if (answer.status !== "emergency") return warningBox("用药提醒", lines);
    return warningBox("紧急", lines, el("a.call", { href: "tel:120" }, "拨打 120"));
  }
  if (block.kind === "table") return comparison(block);
  if (["list", "advice"].includes(block.kind) && block.lines.length > 1) return bulleted(block);
  return titled(block, paragraphs(block.lines));
}

function drawQuotes(facts) {
  const documents = new Map();
  for (const { source, object } of facts) {
    const quotes = documents.get(source.citation) || new Map();
    documents.set(source.citation, quotes.set(source.quote, [...(quotes.get(source.quote) || []), object]));
  }
  const figures = [...documents].map(([name, quotes]) =>
    el(
      "figure",
      [...quotes].map(([quote, words]) => el("blockquote", marked(quote, words))),
      el("figcaption", `摘自 ${name}`),
    ),
  );
  return figures.length > 0 && el("details", el("summary", "看资料原文"), figures);
}

function drawGraphLinks(answer, server) {
  const pesticides = answer.warnings.map((warning) => warning.pesticide);
  const names = [answer.subjects, answer.candidates, pesticides].find((list) => list.length);
  if (!names || answer.status === "clarify" || answer.status === "declined") return null;
  const links = names.slice(0, MOST_GRAPH_LINKS).map((name) => {
    const href = `${server}explore?q=${encodeURIComponent(name)}`;
    return el("a", { href, target: "_blank", rel: "noopener" }, name);
  });
  return el("p.graph-links", el("span", "关系图："), links);
}

function drawRating(turn, conversation) {
  const outcome = el("span", { role: "status" });
  const show = () => {
    buttons.forEach((each, index) => each.setAttribute("aria-pressed", turn.helpful === (index === 0)));
    outcome.textContent = turn.helpful === undefined ? "" : "谢谢反馈";
  };
  const rate = (helpful) => () =>
    conversation.rate(turn, helpful).then(show, () => (outcome.textContent = "没记上，请再试"));
  const buttons = [button("", "有帮助", rate(true)), button("", "没帮助", rate(false))];
  show();
  return el("div.rating", { role: "group", "aria-label": "这个回答有帮助吗" }, buttons, outcome);
}

function drawAnswer(turn, conversation, takesRatings) {
  const { answer } = turn;
  const blocks = (wanted) => answer.blocks.filter((b) => wanted(b.kind)).map((b) => drawBlock(b, answer));
  const isRated = takesRatings && !["clarify", "emergency"].includes(answer.status);
  const sources = [
    ...blocks((kind) => kind === "source"),
    drawQuotes(answer.facts),
    drawGraphLinks(answer, conversation.server),
    isRated && drawRating(turn, conversation),
  ].filter(Boolean);
  return el(
    "article.answer",
    { "aria-label": "回答" },
    // Warnings go first: the end of a long answer is off a phone's screen.
    blocks((kind) => kind === "warning"),
    blocks((kind) => kind !== "warning" && kind !== "source"),
    // Choices stay next to the question that they answer.
    el("div.choices", { role: "group", "aria-label": "可以点选" }),
    sources.length > 0 && el("footer", sources),
  );
}
