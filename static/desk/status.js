// What the desk says about itself: where the rater is, how far they are, and what is unsaved.

import { find } from "./keys.js";

const figure = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

export const answered = (card) => Object.values(card.given).some(([answer]) => answer !== undefined);

export function describe(card, back, marking) {
  return [
    card.practice && `Calibration, round ${card.practice}: you see the reference answer after each ${card.kind}.`,
    card.done && `${plural(back, card.kind)} back. ${answered(card) ? "Answer again to change it." : "You skipped it."}`,
    marking && "Marking: ← and → move, Space marks, Esc ends.",
    card.notes?.flag && "Flagged.",
    card.notes?.masking && "Masking mistake reported.",
  ].filter(Boolean).join(" ");
}

// A guideline that changed unremarked would be cited by labels whose rater never read it.
export function showRevised(owner) {
  const revised = [...document.querySelectorAll(".question")].filter(({ dataset }) => {
    const key = `evenhand-guideline:${owner}:${dataset.question}`;
    try {
      const seen = Number(localStorage.getItem(key));
      localStorage.setItem(key, Math.max(seen, dataset.guideline));
      return seen && seen < dataset.guideline;
    } catch {
      return false;
    }
  });
  const panels = revised.map(({ dataset }) => find(`.guideline[data-question="${dataset.question}"]`));
  for (const panel of panels) panel.open = true;
  const names = panels.map((panel) => panel.firstElementChild.textContent).join("; ");
  find("#revised").textContent = names && `Revised since you last saw it. ${names}. Read it before you answer.`;
  find("#revised").hidden = !names;
}

export function showTrouble(trouble, outbox) {
  find("#unsaved").hidden = !trouble;
  if (!trouble) return;
  const unsaved = outbox.replies.length;
  const kept = outbox.durable ? "This browser keeps your work" : "Keep this page open: it holds your work";
  const state = unsaved ? `${plural(unsaved, "answer")} not saved yet. ${kept}, and will send it.` : "All your answers are saved.";
  const text = `${trouble.text} ${state}`;
  // An alert is read out whenever it is rewritten.
  if (find("#unsaved span").textContent !== text) find("#unsaved span").textContent = text;
  find("#unsaved a").hidden = !trouble.signIn;
}

export function showProgress(unsaved, last, done, left) {
  const saving = unsaved ? `${plural(unsaved, "answer")} to save.` : last && `Saved: ${last}.`;
  find("#status").textContent = `${saving} ${figure(done)} done, ${figure(left)} left for you.`;
  find("#progress").value = done / Math.max(1, done + left);
}
