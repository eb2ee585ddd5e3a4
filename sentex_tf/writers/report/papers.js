// One paper's card: its digest, then its text.

const MOST_AUTHORS = 3;

function paperCard(paper) {
  const { record } = paper;
  const notices = [...record.warnings];
  if (record.duplicate_of) notices.push(`Duplicate of ${record.duplicate_of}, by DOI or title.`);
  return element(
    "article",
    { class: "card" },
    element(papers.length > 1 ? "h2" : "h1", {}, record.title ?? record.id),
    facts(record),
    ...notices.map((notice) => element("p", { class: "notice" }, notice)),
    digest(paper),
    fullText(paper),
  );
}

function facts({ authors, year, doi, source }) {
  const names = authors.slice(0, MOST_AUTHORS).join("; ");
  const path = doi?.toWellFormed?.().split("/").map(encodeURIComponent).join("/");
  const link = path && element("a", { href: `https://doi.org/${path}`, rel: "noreferrer" }, doi);
  const items = [authors.length > MOST_AUTHORS ? `${names} et al.` : names, year, link || doi, source];
  const separated = items.filter(Boolean).flatMap((item) => [" · ", item]);
  return element("p", { class: "meta" }, ...separated.slice(1));
}

function digest(paper) {
  const node = element("div", { class: "digest" });
  const row = (name, list) =>
    element("section", { class: "part", "data-part": name }, element("h3", {}, name), list);
  for (const [part, indexes] of Object.entries(paper.record.digest)) {
    const shown = indexes.filter((index) => passes(paper, index)).sort((a, b) => a - b);
    if (!shown.length) continue;
    node.append(row(part, element("ul", {}, ...shown.map((index) => keySentence(paper, index)))));
  }
  if (isFiltering()) return withTabStop(node);
  if (!node.children.length) node.append(element("p", { class: "meta" }, "No key sentences found."));
  const phrases = Object.entries(paper.record.key_phrases).flatMap(([kind, texts]) =>
    texts.map((text) =>
      element("li", { "data-label": kind, title: `${kind} phrase` }, element("span", { class: `phrase ${kind}` }, text)),
    ),
  );
  if (phrases.length) node.append(row("phrases", element("ul", { class: "phrases" }, ...phrases)));
  return withTabStop(node);
}

function keySentence(paper, index) {
  const { boxes } = paper.record.sentences[index];
  const page = boxes.length > 0 && element("span", { class: "meta" }, `p. ${boxes[0].page}`);
  return element("li", { class: "key" }, sentenceNode(paper, index), " ", page);
}

function fullText(paper) {
  const { sentences } = paper.record;
  const shown = [...sentences.keys()].filter((index) => passes(paper, index));
  const name = sentences.every(({ section }) => section[0] === "Abstract") ? "Abstract" : "Full text";
  const count = `${isFiltering() ? `${shown.length} of ` : ""}${counted(sentences.length, "sentence")}`;
  const summary = element("summary", {}, `${name} `, element("span", { class: "meta" }, count));
  const details = element("details", {}, summary);
  // Drawn only when opened, so that a batch of whole papers appears at once.
  const draw = () => {
    if (details.open && !details.querySelector(".text")) details.append(prose(paper, shown));
  };
  details.open = isFiltering() || (paper.open ?? papers.length === 1);
  details.addEventListener("toggle", draw);
  summary.addEventListener("click", () => (paper.open = !details.open));
  draw();
  return details;
}

function prose(paper, shown) {
  const node = element("div", { class: "text" });
  let last = null;
  let paragraph = null;
  for (const index of shown) {
    const sentence = paper.record.sentences[index];
    const { discourse } = sentence;
    const heading = sentence.section.join(" › ");
    if (heading && heading !== last?.heading) node.append(element("h3", {}, heading));
    const block = JSON.stringify([heading, sentence.paragraph, discourse]);
    if (block !== last?.block || index !== last.index + 1) {
      const isNew = discourse && discourse !== last?.discourse;
      paragraph = element("p", {}, isNew && element("span", { class: "discourse" }, discourse));
      node.append(paragraph);
    }
    paragraph.append(sentenceNode(paper, index), " ");
    last = { heading, block, index, discourse };
  }
  return withTabStop(node);
}
