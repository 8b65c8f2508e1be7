// The explorer page: search, filters, opening nodes and reading quotes.

const TYPING_PAUSE_MS = 200;
const byId = (id) => document.getElementById(id);
const input = document.querySelector("input");
const hiddenFilters = new Set();
const drawing = new Drawing(byId("graph"), (item) => choose(item).catch(fail), (item) => quote(item).catch(fail));
let root = null;

function call(name, parameters) {
  return fetchJson(`web/graph/${name}?${new URLSearchParams(parameters)}`);
}

/** A call whose reply is dropped if a later call has been made, as replies can overtake each other. */
function latestOnly(name) {
  let latest;
  return (parameters) =>
    new Promise((resolve, reject) => {
      const mine = (latest = call(name, parameters));
      mine.then((reply) => mine === latest && resolve(reply), reject);
    });
}
const [search, fetchCentre, fetchQuotes] = ["search", "node", "quotes"].map(latestOnly);

function say(text) {
  byId("status").textContent = text;
}

function fail(error) {
  const refusals = { 404: "图谱里没有这一项，请重新搜索。", 429: "查得太频繁了，请过一分钟再试。" };
  say(refusals[error.status] || "没连上资料库，请再试一次。");
}

function redraw(anchor) {
  const opened = root.opened();
  const warnings = [...new Set([].concat(...opened.map((branch) => branch.warnings)))];
  if (warnings.join("") !== [...byId("warnings").querySelectorAll("p")].map((p) => p.textContent).join("")) {
    fill(byId("warnings"), warnings.length > 0 && warningBox("禁限用农药提醒", warnings));
  }
  const present = new Set([].concat(...opened.map((branch) => branch.groups.map((g) => g.members[0].filter))));
  for (const filter of byId("filters").children) filter.hidden = !present.has(filter.textContent);
  byId("filters").hidden = !present.size;
  drawing.draw(root, hiddenFilters, anchor);
}

async function centreOn(node, isNewPage) {
  const centre = new Branch(node);
  centre.grow(await fetchCentre(node));
  root = centre;
  if (isNewPage) history.pushState(null, "", `?${new URLSearchParams(node)}`);
  input.value = node.name;
  byId("start").hidden = byId("results").hidden = byId("quotes").hidden = true;
  byId("zoom").hidden = false;
  byId("hint").hidden = !root.groups.length;
  say(root.source);
  redraw();
  drawing.home();
  if (isNewPage) drawing.focus(root);
}

async function choose(item) {
  if (item.more) {
    const { parent } = drawing.boxOf(item);
    const known = new Set(drawing.boxes.map((box) => box.item.key));
    item.more();
    redraw(parent.item);
    const added = drawing.boxes.filter((box) => !known.has(box.item.key));
    drawing.bringIntoView(added);
    return drawing.focus(added[0].item);
  }
  if (!item.canOpen) return quote(item);
  if (item.groups) item.isOpen = !item.isOpen;
  else item.grow(await call("node", item.node));
  byId("hint").hidden = true;
  if (!item.groups.length) say(`资料里没有别的和“${item.node.name}”相连。`);
  else if (item.isOpen && item.source) say(`“${item.node.name}”的${item.source}`);
  redraw(item);
  if (drawing.boxOf(item)) drawing.bringIntoView(family(drawing.boxOf(item)));
}

async function quote(item) {
  const { entry, relation, term } = item.link;
  const { quotes, warnings, note } = await fetchQuotes({ entry, relation, term });
  const panel = byId("quotes");
  const close = () => {
    panel.hidden = true;
    drawing.mark(null);
    drawing.focus(item);
  };
  const figures = quotes.map(({ text, wording, crop, source }) => {
    const caption = el("figcaption", source, crop && `，写的是${crop}上的情况`);
    return el("figure", el("blockquote", marked(text, [wording])), caption);
  });
  const recentre = () => centreOn(item.node, true).catch(fail);
  fill(
    panel,
    el("header", el("h2", `${entry} · ${RELATIONS[relation][1]}`), button(".action", "关闭", close)),
    warnings.length > 0 && warningBox("禁限用农药提醒", warnings),
    figures,
    note && el("p.note", note),
    item.canOpen && button(".action", `以“${item.node.name}”为中心`, recentre),
  );
  panel.onkeydown = (event) => event.key === "Escape" && close();
  panel.hidden = false;
  byId("hint").hidden = true;
  panel.focus();
  drawing.mark(item);
  if (drawing.boxOf(item)) drawing.bringIntoView([drawing.boxOf(item)]);
}

function nodeButton(node) {
  const label = [el("span", node.name), el("small", TYPE_NAMES[node.type])];
  return button("", label, () => centreOn(node, true).catch(fail));
}

async function suggest() {
  const q = input.value.trim();
  const found = await search({ q });
  fill(byId("results"), found.length ? found.map(nodeButton) : el("p", `图谱里没有找到“${q}”。`));
  byId("results").hidden = !q;
  return found;
}

/** Opens what the address names: a node, or the best match for some words, as answers link to. */
async function followAddress() {
  const address = new URLSearchParams(location.search);
  if (address.has("name")) return centreOn({ type: address.get("type"), name: address.get("name") });
  input.value = address.get("q") || "";
  const found = await suggest();
  if (input.value && found.length) return centreOn(found[0]);
  root = null;
  for (const id of ["zoom", "hint", "filters", "quotes"]) byId(id).hidden = true;
  byId("start").hidden = false;
  fill(byId("warnings"));
  fill(byId("suggestions"), found.map(nodeButton));
  say("");
}

function filterButton([name, colour]) {
  const toggle = () => {
    if (!hiddenFilters.delete(name)) hiddenFilters.add(name);
    filter.setAttribute("aria-pressed", !hiddenFilters.has(name));
    redraw();
    drawing.home();
  };
  const filter = button("", name, toggle, { "aria-pressed": true });
  filter.style.setProperty("--colour", colour);
  return filter;
}

fill(byId("filters"), Object.entries(COLOURS).map(filterButton));
let typing;
input.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => suggest().catch(fail), TYPING_PAUSE_MS);
});
input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(typing);
  if (input.value.trim()) suggest().then(([best]) => best && centreOn(best, true)).catch(fail);
});
input.form.addEventListener("keydown", (event) => {
  if (isComposing(event)) return;
  if (event.key === "Escape") byId("results").hidden = true;
  const stops = [input, ...byId("results").querySelectorAll("button")];
  const next = stops[stops.indexOf(event.target) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.focus();
});
byId("graph").addEventListener("pointerdown", () => (byId("results").hidden = true));
byId("zoom-in").onclick = () => drawing.magnify(1.25);
byId("zoom-out").onclick = () => drawing.magnify(0.8);
byId("zoom-home").onclick = () => drawing.home();
let pageWidth = innerWidth;
addEventListener("resize", () => {
  // A phone's keyboard changes only the height, and must not move the view.
  if (!root || innerWidth === pageWidth) return;
  pageWidth = innerWidth;
  redraw();
  drawing.home();
});
addEventListener("popstate", () => followAddress().catch(fail));
followAddress().catch(fail);
