// The overview, the history and one student's page: a button makes one call, and the page reloads.

import { $, call, complain } from "./common.js";

const REFRESH = 5000; // milliseconds

async function decide(button, name, asked) {
  button.disabled = true;
  try {
    const { notes } = await call(name, asked);
    const next = () => (asked.divide ? location.assign("/") : location.reload());
    if (notes.length) complain(notes.join("\n"), { Continue: next });
    else next();
  } catch (error) {
    complain(`Not saved. ${error.message}`, { Reload: () => location.reload() });
    button.disabled = false;
  }
}

document.addEventListener("click", ({ target }) => {
  const { call: name, divide, ...asked } = target.dataset;
  if (name) decide(target, name, { ...asked, divide: divide !== undefined });
});

$("#total")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const { question, student, seen } = event.target.dataset;
  const { points, comment } = event.target.elements;
  const asked = { question, seen: { [student]: seen }, points: points.value.trim() || "auto", comment: comment.value };
  decide($("#total button"), "mark", asked);
});

async function showScores(student) {
  const { scores } = await call("scores", { student }).catch((error) => {
    complain(error.message);
    return { scores: {} };
  });
  for (const cell of document.querySelectorAll("[data-score-of]")) {
    cell.textContent = scores[cell.dataset.scoreOf] ?? "–";
    cell.className = "";
  }
}

// Others' progress appears by itself, unless that would take the keyboard's place away.
async function refresh() {
  const response = await fetch("/").catch(() => null);
  if (response?.ok) {
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("#live");
    if (!$("#live").contains(document.activeElement) && !fresh.isEqualNode($("#live"))) $("#live").replaceWith(fresh);
  }
  setTimeout(refresh, REFRESH);
}

if ($("#candidates")) showScores($("#candidates").dataset.student);
if ($("#live")) setTimeout(refresh, REFRESH);
