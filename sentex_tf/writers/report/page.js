// The toolbar, the two views, and the start.

const PAPERS_AT_ONCE = 20;
const TYPING_PAUSE_MS = 120;
const labelBoxes = [...document.getElementsByName("label")];
let pair = null; // The chosen cell of the matrix.
let matching = [];

function readFilters() {
  const words = byId("search").value.trim().replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  filters.query = words ? new RegExp(words.replace(/\s+/g, "\\s+"), "giu") : null;
  filters.labels = labelBoxes.filter((box) => box.checked).map((box) => box.value);
  filters.section = byId("section").value;
  filters.confidence = byId("confidence").value / 100;
  filters.attention = byId("attention").checked;
  byId("least").textContent = filters.confidence ? `≥ ${percent(filters.confidence)}` : "any";
  document.body.classList.toggle("attention", filters.attention);
}

function draw(count = PAPERS_AT_ONCE) {
  readFilters();
  select(null);
  let sentences = 0;
  matching = (pair?.papers ?? papers).filter((paper) => {
    const found = paper.record.sentences.filter((_, index) => passes(paper, index)).length;
    sentences += found;
    return found || !isFiltering() || (filters.query && hasQuery(paper.record.title ?? ""));
  });
  byId("filtered").hidden = !isFiltering() && !pair;
  const where = papers.length > 1 ? ` in ${counted(matching.length, "paper")}` : "";
  const about = pair ? `, on ${pair.name}` : "";
  byId("status").textContent = `${counted(sentences, "sentence")}${where}${about}.`;
  byId("papers").replaceChildren();
  drawMore(count);
  if (!byId("matrix").hidden) drawMatrix(matching, choosePair);
}

function drawMore(count) {
  const drawn = byId("papers").children.length;
  const cards = matching.slice(drawn, drawn + count).map(paperCard);
  byId("papers").append(...cards);
  const left = matching.length - drawn - cards.length;
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${counted(left, "paper")} left)`;
  return cards;
}

function showView(isMatrix) {
  byId("matrix").hidden = !isMatrix;
  byId("papers-view").hidden = isMatrix;
  byId("show-matrix").setAttribute("aria-pressed", isMatrix);
  byId("show-papers").setAttribute("aria-pressed", !isMatrix);
  if (isMatrix) pair = null;
  draw();
}

function choosePair(chosen) {
  pair = chosen;
  showView(false);
  byId("clear").focus();
}

function clearFilters() {
  for (const box of labelBoxes) box.checked = true;
  byId("search").value = byId("section").value = "";
  byId("confidence").value = 0;
  pair = null;
  draw();
}

function start() {
  const sections = new Map();
  for (const { record } of papers) {
    for (const name of new Set(record.sentences.map(sectionOf))) {
      if (name) sections.set(name, (sections.get(name) ?? 0) + 1);
    }
  }
  for (const [name] of [...sections].sort((a, b) => b[1] - a[1])) {
    byId("section").append(element("option", { value: name }, name));
  }
  const model = papers[0]?.record.model;
  byId("model").textContent = model ? ` with the model ${model}` : "";
  byId("attention-switch").hidden = !papers.some((paper) => paper.attention.some((row) => row.length));
  byId("batch").hidden = papers.length < 2;
  byId("batch").firstElementChild.textContent = counted(papers.length, "paper");
  byId("toolbar").hidden = false;
  showReviewedCount();
  draw();
}

let typing = 0;
byId("search").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => draw(), TYPING_PAUSE_MS);
});
byId("filters").addEventListener("input", ({ target }) => {
  // Attention changes no sentence's place, so the papers on show stay.
  draw(target.id === "attention" ? byId("papers").children.length : PAPERS_AT_ONCE);
});
byId("show-filters").addEventListener("click", ({ target }) => {
  target.setAttribute("aria-expanded", byId("toolbar").classList.toggle("open"));
});
byId("more").addEventListener("click", () => {
  drawMore(PAPERS_AT_ONCE)[0].querySelector('[tabindex="0"], summary').focus();
});
byId("show-papers").addEventListener("click", () => showView(false));
byId("show-matrix").addEventListener("click", () => showView(true));
byId("clear").addEventListener("click", clearFilters);
byId("download").addEventListener("click", downloadRecords);
addEventListener("beforeunload", (event) => atRisk && event.preventDefault());
start();
