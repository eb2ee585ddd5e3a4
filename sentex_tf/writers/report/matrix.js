// Methods by problems: how many papers have each pair among their leading phrases.

const MOST_METHODS = 15;
const MOST_PROBLEMS = 9;

// Case, hyphens and plurals do not make a different phrase.
const phraseKey = (text) =>
  (text.toLowerCase().match(/[\p{L}\p{N}+#]+/gu) ?? []).map((word) => word.replace(/s$/, "")).join(" ");

// The commonest phrases of a kind. Among equals, those that lead their own paper come first.
function commonPhrases(shown, kind, most) {
  const groups = new Map();
  for (const paper of shown) {
    paper.record.key_phrases[kind].forEach((text, rank) => {
      const key = phraseKey(text);
      if (!groups.has(key)) groups.set(key, { text, rank, papers: new Set() });
      const group = groups.get(key);
      group.papers.add(paper);
      group.rank = Math.min(group.rank, rank);
    });
  }
  const order = (a, b) => b.papers.size - a.papers.size || a.rank - b.rank;
  return [...groups.values()].sort(order).slice(0, most);
}

function drawMatrix(shown, choose) {
  const distinct = shown.filter(({ record }) => !record.duplicate_of && record.key_phrases.method.length);
  const problems = commonPhrases(distinct, "problem", MOST_PROBLEMS);
  const relevant = distinct.filter((paper) => problems.some((problem) => problem.papers.has(paper)));
  const methods = commonPhrases(relevant, "method", MOST_METHODS);
  const title = element("h2", {}, "Which methods are used on which problems");
  if (!methods.length) {
    const note = element("p", { class: "meta" }, "No paper here has both a problem and a method phrase.");
    return byId("matrix").replaceChildren(title, note);
  }
  const cells = methods.map((method) =>
    problems.map((problem) => [...method.papers].filter((paper) => problem.papers.has(paper))),
  );
  const most = Math.max(...cells.flat().map((both) => both.length));
  const cell = (both, name) => {
    if (!both.length) return element("td");
    const label = `${name}: ${counted(both.length, "paper")}`;
    const attributes = { "aria-label": label, title: label, style: `--share:${both.length / most}` };
    const button = element("button", attributes, String(both.length));
    button.addEventListener("click", () => choose({ name, papers: both }));
    return element("td", {}, button);
  };
  const head = problems.map(({ text }) => element("th", { scope: "col" }, text));
  const rows = methods.map(({ text }, row) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, text),
      ...cells[row].map((both, column) => cell(both, `${text} for ${problems[column].text}`)),
    ),
  );
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, element("td"), ...head)),
    element("tbody", {}, ...rows),
  );
  const about =
    "The commonest method phrases (rows) and problem phrases (columns). A number counts the " +
    "papers that lead with both, duplicates aside. Select it to read them.";
  byId("matrix").replaceChildren(
    title,
    element("p", { class: "meta" }, about),
    element("div", { class: "scroll" }, table),
  );
}
