"use strict";
// Text from the corpus reaches the page only as text nodes: nothing here parses HTML.

const COLOURS = ["#2f74d0", "#ee8a2b", "#1fa187", "#c9508f", "#8062d6", "#b3a125", "#3fb3dd", "#a3623a"];
const RARE = "#97a1ae";
const LISTED = 100, EXAMPLES = 2, WIDTH = 520, HEIGHT = 210;
const [search, list, main] = ["search", "terms", "term"].map((id) => document.getElementById(id));
const index = JSON.parse(document.getElementById("index").textContent);
const terms = index.terms.map(([name, mentions, senses], at) => ({
  name, mentions, senses, at,
  lower: name.toLowerCase(),
  words: senses.map(([sense]) => sense).join("\n").toLowerCase(),
}));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const sum = (values) => values.reduce((total, value) => total + value, 0);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const tint = (sense) => `--colour:${COLOURS[sense] ?? RARE}`;
const quiet = (...children) => html("p", { class: "quiet" }, ...children);
const facts = (...parts) => quiet(parts.filter(Boolean).join(" · "));
const card = (title, ...children) => html("section", { class: "card" }, html("h2", {}, title), ...children);
const named = (entry, at) => [html("span", { class: "dot", style: tint(at) }), entry.senses[at].sense];
const accuracy = (value) => value !== null && `estimated accuracy ${percent(value)}`;

function bar(shares) {
  const parts = shares.map((share, at) => html("span", { style: `${tint(at)};flex:${1000 * share}` }));
  return html("div", { class: "bar" }, parts);
}

function pubmed(id) {
  const link = { href: `https://pubmed.ncbi.nlm.nih.gov/${id}/`, target: "_blank", rel: "noopener" };
  return /^[1-9][0-9]{0,7}$/.test(id) ? link : null;
}

function quote({ doc_id, parts: [before, form, after] }, sense, ...heading) {
  const source = html("span", { class: "quiet" }, pubmed(doc_id) ? html("a", pubmed(doc_id), doc_id) : doc_id);
  return html("li", { style: tint(sense) }, ...heading, before, form && html("mark", {}, form), after, source);
}

function senseCard(sense, at) {
  const examples = sense.examples.map((example) => quote(example, at));
  const more = examples.slice(EXAMPLES);
  return html("section", { class: "card sense", style: tint(at) },
    html("div", { class: "spread" }, html("h3", {}, sense.sense), html("h3", {}, percent(sense.share))),
    facts(`${count(sense.mentions, "mention")} in ${count(sense.documents, "document")}`,
      accuracy(sense.estimated_accuracy), sense.concept, sense.sense_id),
    sense.long_forms.length > 0 && quiet(`Defined as: ${sense.long_forms.join("; ")}`),
    sense.unreliable && html("p", { class: "quiet warning" }, "Few documents: treat this sense with care."),
    html("p", { class: "keywords" }, sense.keywords.map((word) => html("span", {}, word))),
    html("ul", {}, examples.slice(0, EXAMPLES)),
    more.length > 0 &&
      html("details", {}, html("summary", {}, count(more.length, "more example")), html("ul", {}, more)));
}

const chart = (label, ...children) =>
  svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label }, ...children);

function treeLines(map, x, y) {
  const onBackbone = new Set(map.backbone);
  const edges = map.parent.map((parent, at) => parent >= 0 && svg("line", {
    x1: x[at], y1: y[at], x2: x[parent], y2: y[parent],
    class: map.cuts.includes(at) ? "cut" : onBackbone.has(at) ? "backbone" : "",
  }));
  const cuts = map.cuts.map((at) => {
    const [across, down] = [x, y].map((places) => (places[at] + places[map.parent[at]]) / 2);
    return svg("line", { x1: across, x2: across, y1: down - 36, y2: down + 36, class: "cut" });
  });
  return [...edges, ...cuts];
}

function mapCard({ map, senses }) {
  if (!map) return null;
  const x = map.x.map((place) => 8 + (place * (WIDTH - 16)) / 999);
  const y = map.y.map((place) => 8 + (place * (HEIGHT - 16)) / 999);
  const points = map.doc_id.map((id, at) => svg("a", pubmed(id) ?? {},
    svg("circle", { cx: x[at], cy: y[at], r: x.length > 80 ? 3.2 : 4.6, style: tint(map.sense[at]) },
      svg("title", {}, `${id}: ${senses[map.sense[at]].sense}`))));
  const meaning = map.parent
    ? "in the minimum spanning tree. The thick line is the backbone, and red dashes mark a cut."
    : "placed by topic, on axes that set the senses apart.";
  return card("Map", chart("Map of the mentions", map.parent ? treeLines(map, x, y) : [], points),
    quiet(`${count(x.length, "document")} of the fitted sample, ${meaning}`));
}

function yearsCard({ years: data, senses }) {
  if (!data) return null;
  const [left, top, tall, strip] = [36, 6, HEIGHT - 62, 28];
  const totals = data.years.map((_, at) => sum(data.mentions.map((row) => row[at])));
  const step = Math.min((WIDTH - left - 12) / totals.length, 60), most = Math.max(...totals);
  const every = [1, 2, 5, 10].find((years) => years * step > 36) ?? 20;
  const columns = data.years.map((year, at) => {
    const x = left + at * step, width = step * 0.86;
    let y = top + tall;
    const stack = data.mentions.map((row, sense) => {
      if (!row[at]) return null;
      const share = row[at] / totals[at];
      return svg("rect", { x, width, y: (y -= tall * share), height: tall * share, style: tint(sense) },
        svg("title", {}, `${year}: ${senses[sense].sense}, ${percent(share)} of ${count(totals[at], "mention")}`));
    });
    const height = (strip * totals[at]) / most;
    return svg("g", {}, stack, svg("rect", { x, width, y: HEIGHT - 20 - height, height, opacity: 0.45 }),
      (year % every === 0 || totals.length < every) && svg("text", { x: x + width / 2, y: HEIGHT - 4, "text-anchor": "middle" }, year));
  });
  const axis = [0, 0.5, 1].map((share) =>
    svg("text", { x: left - 5, y: top + 4 + tall * (1 - share), "text-anchor": "end" }, percent(share)));
  return card("Shares by year", chart("The senses' shares by year", axis, columns),
    quiet(`Grey bars count each year's mentions, up to ${most.toLocaleString("en")}.`));
}

function doubtsCard(entry) {
  const items = entry.doubts.map((doubt) =>
    quote(doubt, doubt.sense, quiet(named(entry, doubt.sense), ` · confidence ${doubt.confidence.toFixed(2)}`)));
  const advice = quiet("To correct them, label the file that ", html("code", {}, "wsd review"), " writes.");
  return card("Least certain mentions of the fitted sample", items.length ? [html("ul", {}, items), advice] : quiet("None is in doubt."));
}

function termPage(entry) {
  const legend = entry.senses.slice(0, COLOURS.length).map((_, at) => html("span", {}, named(entry, at)));
  const charts = [mapCard(entry), yearsCard(entry)].filter(Boolean);
  return [
    html("header", {}, html("h1", {}, entry.term),
      facts(count(entry.mentions, "mention"), count(entry.senses.length, "sense"), accuracy(entry.accuracy),
        `method: ${entry.method}`),
      entry.notes.map((note) => html("p", { class: "quiet warning" }, note)),
      bar(entry.senses.map((sense) => sense.share)), html("p", { class: "legend" }, legend)),
    html("div", { class: "pair" }, charts),
    html("div", { class: "pair" }, entry.senses.map(senseCard)),
    doubtsCard(entry),
  ];
}

const loading = new Map(), arrivals = new Map();
const addTerms = (number, entries) => arrivals.get(number)(entries);  // Each file of terms calls this.

function load(number) {
  if (!loading.has(number)) {
    loading.set(number, new Promise((resolve, reject) => {
      arrivals.set(number, resolve);
      const script = document.head.appendChild(html("script", { src: `terms-${number}.js` }));
      script.onerror = () => reject(new Error(`terms-${number}.js is missing: keep the report's files together.`));
    }));
  }
  return loading.get(number);
}

const address = (term) => `#${new URLSearchParams({ term: term.name })}`;

function chosen() {
  const name = new URLSearchParams(location.hash.slice(1)).get("term");
  return name === null ? terms[0] : terms.find((term) => term.name === name);
}

function markChosen() {
  const current = chosen() && address(chosen());
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.getAttribute("href") === current;
}

async function showTerm() {
  const term = chosen();
  markChosen();
  if (!term) return main.replaceChildren(quiet(terms.length ? "No such term." : "No term has any mentions."));
  const page = await load(Math.floor(term.at / index.termsAFile)).then(
    (entries) => termPage(entries[term.at % index.termsAFile]), (error) => [quiet(error.message)]);
  if (term !== chosen()) return;
  main.replaceChildren(...page);
  main.scrollTop = 0;
  document.title = `${term.name} · Word senses`;
}

function matches() {
  const typed = search.value.trim(), query = typed.toLowerCase();
  if (!query) return terms;
  const tests = [(t) => t.name === typed, (t) => t.lower === query, (t) => t.lower.startsWith(query),
    (t) => t.lower.includes(query) || t.words.includes(query)];
  return [...new Set(tests.flatMap((test) => terms.filter(test)))];
}

function listTerms(limit) {
  const found = matches();
  list.replaceChildren(...found.slice(0, limit).map((term) => html("a", { href: address(term) },
    html("div", { class: "spread" }, html("strong", {}, term.name),
      html("span", { class: "quiet" }, term.mentions.toLocaleString("en"))),
    facts(...term.senses.slice(0, 4).map(([name]) => name)),
    bar(term.senses.slice(0, 12).map(([, share]) => share)))));
  if (!found.length) list.append(quiet("Nothing matches."));
  if (found.length > limit) {
    const more = list.appendChild(html("button", {}, count(found.length - limit, "more term")));
    more.onclick = () => listTerms(2 * limit);
  }
  markChosen();
}

document.getElementById("totals").textContent =
  `${count(terms.length, "term")} · ${count(sum(terms.map((term) => term.mentions)), "mention")}`;
search.oninput = () => { listTerms(LISTED); list.scrollTop = 0; };
search.onkeydown = (event) => { if (event.key === "Enter") list.querySelector("a")?.click(); };
window.onhashchange = showTerm;
listTerms(LISTED);
showTerm();
