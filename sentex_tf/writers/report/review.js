// The panel that shows a sentence's scores and takes the user's label.

const choices = [...byId("choices").children];
let selected = null;

function focusSentence(node) {
  const list = node.closest(".digest, .text");
  list.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  node.setAttribute("tabindex", 0);
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: "nearest" });
}

function select(node) {
  selected?.classList.remove("selected");
  selected = node;
  byId("review").hidden = !node;
  if (!node) return;
  node.classList.add("selected");
  focusSentence(node);
  drawReview();
}

function drawReview() {
  const [paper, index] = sentenceAt(selected);
  const sentence = paper.record.sentences[index];
  const label = labelOf(paper, index);
  const roles = Object.entries(sentence.roles ?? {}).map(([role, score]) => `${role} ${percent(score)}`);
  const place = [sentence.section.at(-1), sentence.boxes[0] && `p. ${sentence.boxes[0].page}`];
  const facts = [...place, sentence.discourse, ...roles, sentence.truncated && "read only in part"];
  byId("review-facts").textContent = facts.filter(Boolean).join(" · ");
  for (const button of choices) {
    const score = sentence.scores?.[button.dataset.label];
    button.setAttribute("aria-pressed", button.dataset.label === label);
    button.querySelector(".score").textContent = score === undefined ? "" : percent(score);
  }
  let state = label ? "The model's label." : "No label yet.";
  if (isReviewed(paper, index)) {
    state = label === sentence.label ? `Confirmed as ${label}.` : `Changed to ${label}.`;
  }
  byId("review-state").textContent = state;
  byId("confirm").hidden = !label || isReviewed(paper, index);
  byId("undo").hidden = !(index in paper.corrections);
  byId("locate").hidden = !selected.closest(".digest");
}

function giveLabel(label) {
  const [paper, index] = sentenceAt(selected);
  correct(paper, index, label);
  selected.closest(".card").querySelectorAll(`[data-index="${index}"]`).forEach(showLabel);
  drawReview();
  showReviewedCount();
  focusSentence(selected); // The button that was pressed may have gone.
}

function showReviewedCount() {
  const count = papers.reduce((sum, paper) => sum + Object.keys(paper.corrections).length, 0);
  byId("reviewed").replaceChildren(
    ...(count ? [` (${count}`, element("span", { class: "wide" }, " reviewed"), ")"] : []),
  );
}

function step(from, by) {
  const nodes = [...byId("papers").querySelectorAll(".digest .sentence, details[open] .sentence")];
  const node = nodes[nodes.indexOf(from) + by];
  if (node) (selected ? select : focusSentence)(node);
}

function closeReview() {
  focusSentence(selected);
  select(null);
}

function showInText() {
  const details = selected.closest(".card").querySelector("details");
  details.open = true;
  details.dispatchEvent(new Event("toggle")); // The browser's own event would come too late.
  const node = details.querySelector(`[data-index="${selected.dataset.index}"]`);
  select(node);
  node.scrollIntoView({ block: "center" });
}

const confirmLabel = () => giveLabel(labelOf(...sentenceAt(selected)));

function actionForKey({ key, target }) {
  const sentence = target.closest(".sentence");
  const from = sentence ?? (target.closest("#review") && selected);
  if (selected && key === "Escape") return closeReview;
  if (!from) return null;
  if (key === "ArrowDown" || key === "ArrowRight") return () => step(from, 1);
  if (key === "ArrowUp" || key === "ArrowLeft") return () => step(from, -1);
  if (sentence && (key === "Enter" || key === " ")) {
    return () => {
      select(sentence);
      (byId("choices").querySelector('[aria-pressed="true"]') ?? choices[0]).focus();
    };
  }
  if (from !== selected) return null;
  const choice = choices[Number(key) - 1];
  if (choice) return () => giveLabel(choice.dataset.label);
  return { c: confirmLabel, u: () => giveLabel(null) }[key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionForKey(event);
  if (!action) return;
  event.preventDefault();
  action();
});
byId("papers").addEventListener("click", ({ target }) => {
  const node = target.closest(".sentence");
  if (node && getSelection().isCollapsed) select(node); // Dragging over text is for copying it.
});
for (const button of choices) button.addEventListener("click", () => giveLabel(button.dataset.label));
byId("confirm").addEventListener("click", confirmLabel);
byId("undo").addEventListener("click", () => giveLabel(null));
byId("previous").addEventListener("click", () => step(selected, -1));
byId("next").addEventListener("click", () => step(selected, 1));
byId("locate").addEventListener("click", showInText);
byId("close").addEventListener("click", closeReview);
