// Which sentences the filters let through, and how one is drawn.

const filters = { labels: [], section: "", confidence: 0, query: null, attention: false };

const isFiltering = () =>
  Boolean(filters.labels.length < 4 || filters.section || filters.confidence || filters.query);

// "2.1 Methods" and "METHODS" are one choice in a batch.
function sectionOf(sentence) {
  const heading = (sentence.section[0] ?? "").replace(/^(?:[\d.]+|[IVX]+\.)\s+/, "");
  return heading.charAt(0).toUpperCase() + heading.slice(1).toLowerCase();
}

const hasQuery = (text) => text.search(filters.query) >= 0;

function passes(paper, index) {
  const sentence = paper.record.sentences[index];
  return (
    filters.labels.includes(labelOf(paper, index) ?? "neither") &&
    (!filters.section || sectionOf(sentence) === filters.section) &&
    confidenceOf(paper, index) >= filters.confidence &&
    (!filters.query || hasQuery(sentence.text))
  );
}

function sentenceNode(paper, index) {
  const attributes = { class: "sentence", role: "button", tabindex: -1 };
  const node = element("span", attributes, ...markedText(paper, index));
  Object.assign(node.dataset, { paper: paper.number, index });
  showLabel(node);
  return node;
}

const sentenceAt = (node) => [papers[node.dataset.paper], Number(node.dataset.index)];

function showLabel(node) {
  const [paper, index] = sentenceAt(node);
  const label = labelOf(paper, index);
  const reviewed = isReviewed(paper, index);
  if (label) node.dataset.label = label;
  else delete node.dataset.label;
  node.classList.toggle("reviewed", reviewed);
  node.title = label
    ? `${label}, ${reviewed ? "reviewed" : percent(confidenceOf(paper, index))}`
    : "no label";
}

// Phrases, attention and search hits overlap freely, so the text is cut wherever any of them changes.
function markedText(paper, index) {
  const { text, phrases } = paper.record.sentences[index];
  const characters = [...text]; // A record's offsets count code points, as this does.
  const layer = () => new Array(characters.length).fill(null);
  const [kinds, heat, hits] = [layer(), layer(), layer()];
  for (const { kind, start, end } of phrases) kinds.fill(kind, start, end);
  const weights = filters.attention ? paper.attention[index] : [];
  for (let i = 0; i < weights.length; i += 3) heat.fill(weights[i + 2], weights[i], weights[i + 1]);
  for (const match of filters.query ? text.matchAll(filters.query) : []) {
    const start = [...text.slice(0, match.index)].length;
    hits.fill(true, start, start + [...match[0]].length);
  }
  const pieces = [];
  for (let start = 0, end = 1; start < characters.length; end++) {
    const unchanged = [kinds, heat, hits].every((values) => values[end] === values[start]);
    if (end < characters.length && unchanged) continue;
    let piece = characters.slice(start, end).join("");
    if (hits[start]) piece = element("mark", {}, piece);
    if (heat[start]) piece = element("span", { class: "heat", style: `--tenths:${heat[start]}` }, piece);
    if (kinds[start]) piece = element("span", { class: `phrase ${kinds[start]}` }, piece);
    pieces.push(piece);
    start = end;
  }
  return pieces;
}

// A list of sentences is one stop for Tab; the arrow keys move within it.
function withTabStop(list) {
  list.querySelector(".sentence")?.setAttribute("tabindex", 0);
  return list;
}
