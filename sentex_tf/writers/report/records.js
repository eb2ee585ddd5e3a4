// The records in the page, the user's corrections to them, and the download.

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;

// Strings among `children` become text nodes, so nothing from a paper is ever parsed as markup.
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

const papers = [...document.querySelectorAll("script.data")].map((node, number) => {
  const paper = { number, ...JSON.parse(node.textContent) };
  node.remove();
  paper.storageKey = `sentex:${fingerprint(paper.record)}`;
  paper.corrections = storedCorrections(paper.storageKey);
  return paper;
});

// Corrections are kept by sentence number, so they must only meet the same sentences again.
function fingerprint({ id, text, sentences }) {
  const key = `${sentences.map((sentence) => sentence.end)} ${text}`;
  let hash = 0;
  for (let i = 0; i < key.length; i++) hash = (Math.imul(hash, 31) + key.charCodeAt(i)) | 0;
  return `${id}:${hash}`;
}

function storedCorrections(key) {
  try {
    return JSON.parse(localStorage.getItem(key)) ?? {};
  } catch {
    return {};
  }
}

// True while there are corrections that neither the browser nor a download holds.
let atRisk = false;

// A `label` of null takes the correction back.
function correct(paper, index, label) {
  if (label) paper.corrections[index] = label;
  else delete paper.corrections[index];
  try {
    localStorage.setItem(paper.storageKey, JSON.stringify(paper.corrections));
  } catch {
    atRisk = true;
  }
}

const labelOf = (paper, index) => paper.corrections[index] ?? paper.record.sentences[index].label;
const isReviewed = (paper, index) =>
  index in paper.corrections || paper.record.sentences[index].label_source === "user";

function confidenceOf(paper, index) {
  if (isReviewed(paper, index)) return 1;
  const { scores, label } = paper.record.sentences[index];
  return scores?.[label] ?? 1;
}

function downloadRecords() {
  const lines = papers.map(({ record, corrections }) => {
    const sentences = record.sentences.map((sentence, index) =>
      index in corrections
        ? { ...sentence, label: corrections[index], label_source: "user" }
        : sentence,
    );
    // Some line readers also break at these three characters.
    const escape = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return `${JSON.stringify({ ...record, sentences }).replace(/[\x85\u2028\u2029]/g, escape)}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  element("a", { href, download: "corrected.jsonl" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  atRisk = false;
}
