// Mark one question. A pile is a list of students with like answers, and a view is what the
// marker is shown of one. The next view is fetched ahead, and saving goes on behind, in order.

import { $, call, complain } from "./common.js";

const POLL = 3000; // milliseconds
const DIGITS = "1234567890";
const { question, share, piles: start } = JSON.parse($("#start").textContent);

const piles = start.map((students) => ({ students, saving: 0 }));
const steps = []; // this marker's, to undo
let open = new Set(); // the students whose answers are still to be marked
let rubric = [];
let edited = null; // the rubric item that is in the form
let current = null; // the pile that is shown, or was last
let view = null;
let ahead = null; // the next pile, and the promise of its view
let queue = Promise.resolve();
let pending = 0;

const isOpen = (pile) => !pile.saving && pile.students.some((student) => open.has(student));
const inTurn = (work) => (queue = queue.then(work, work));

// Showing answers

function nextOpen() {
  const at = piles.indexOf(current);
  return [...piles.slice(at + 1), ...piles.slice(0, at + 1)].find(isOpen);
}

async function fetchView(pile) {
  if (pile.saving) await queue.catch(() => {});
  return { ...(await call("pile", { question, students: pile.students })), pile };
}

function fetchAhead() {
  const pile = nextOpen();
  ahead = pile && pile !== current ? { pile, view: fetchView(pile).catch(() => null) } : null;
}

function splitOff(pile, students) {
  if (!students.length) return;
  pile.students = pile.students.filter((student) => !students.includes(student));
  piles.splice(piles.indexOf(pile) + 1, 0, { students, saving: 0 });
}

async function show(pile) {
  view = null; // so that no key marks an answer that is not on the screen yet
  current = pile ?? current;
  const fetched = pile && ((ahead?.pile === pile && (await ahead.view)) || (await fetchView(pile).catch(failedToShow)));
  if (pile && pile !== current) return;
  view = fetched ?? null;
  $("#finished").hidden = Boolean(pile);
  $("#pile").innerHTML = view?.html ?? "";
  $("#position").textContent = "";
  if (view) {
    splitOff(pile, view.rest);
    const size = pile.students.length;
    $("#position").textContent = `${piles.indexOf(pile) + 1} of ${piles.length}${size > 1 ? ` · ${size} like answers` : ""}`;
    document.querySelectorAll("[data-answer-of]").forEach((each) => comingIntoSight.observe(each));
  }
  scrollTo(0, Math.min(scrollY, $(".desk").offsetTop));
  drawMark(true);
  fetchAhead();
}

function failedToShow(error) {
  complain(error.message);
}

const comingIntoSight = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach(({ target }) => fillIn(target)),
  { rootMargin: "600px" },
);

async function fillIn(place) {
  comingIntoSight.unobserve(place);
  const answer = await call("answer", { question, student: place.dataset.answerOf }).catch(failedToShow);
  place.innerHTML = answer?.html ?? "";
}

// A field that is being typed in is left alone, unless the answer is another one.
function drawMark(isNew = false) {
  for (const [field, value] of [[$("#points"), view?.points], [$("#comment"), view?.comment]]) {
    if (isNew || field !== document.activeElement) field.value = value ?? "";
    field.disabled = !view;
  }
  $("#points").placeholder = view?.automatic ?? "–";
  const unmarked = view?.automatic == null ? "Not marked yet" : "The automatic mark";
  $("#status").textContent = view ? view.status || unmarked : "";
  document.querySelectorAll(".apply").forEach((button, index) => {
    button.ariaPressed = Boolean(view?.items.includes(rubric[index].item.id));
  });
  drawTally();
}

function drawTally() {
  const count = (some) => some.reduce((sum, pile) => sum + pile.students.length, 0);
  const all = count(piles);
  const done = all - count(piles.filter(isOpen));
  $("#tally").textContent = `${done.toLocaleString("en")} of ${all.toLocaleString("en")} done`;
  Object.assign($("#progress"), { max: all || 1, value: done });
}

function drawRubric() {
  const rows = rubric.map(({ item, html }, index) => {
    const row = $("#rubric-item").content.cloneNode(true);
    row.querySelector("kbd").textContent = DIGITS[index] ?? "";
    row.querySelector(".words").innerHTML = html;
    row.querySelector("b").textContent = `${item.points > 0 ? "+" : ""}${item.points}`.replace("-", "−");
    row.querySelector(".apply").onclick = () => toggle(item.id);
    row.querySelector(".edit").onclick = () => edit(rubric[index]);
    return row;
  });
  $("#rubric").replaceChildren(...rows);
  drawMark();
}

// Following the other markers

async function fetchProgress() {
  const progress = await call("progress", { question, share });
  const known = new Set(piles.flatMap((pile) => pile.students));
  const arrived = progress.open.map((students) => students.filter((student) => !known.has(student)));
  piles.push(...arrived.filter((students) => students.length).map((students) => ({ students, saving: 0 })));
  open = new Set(progress.open.flat());

  const items = (rows) => JSON.stringify(rows.map((row) => row.item));
  const hasChanged = items(rubric) !== items(progress.rubric);
  rubric = progress.rubric;
  if (hasChanged) drawRubric();
  const others = progress.markers.filter((marker) => marker !== localStorage.marker);
  const inAll = share.of > 1 ? [`${progress.openInAll} left in all shares`] : [];
  $("#markers").textContent = [...inAll, ...others.map((marker) => `${marker} is here`)].map((said) => `· ${said}`).join(" ");
  drawTally();
}

async function poll() {
  await inTurn(fetchProgress).then(drawSaved, (error) => ($("#saved").textContent = error.message));
  setTimeout(poll, POLL);
}

// Deciding

function drawSaved() {
  $("#saved").textContent = pending ? "Saving…" : $("#problems .card") ? "" : "Everything is saved";
}

async function save(work, actions) {
  pending += 1;
  drawSaved();
  await inTurn(work).catch((error) => complain(`Not saved. ${error.message}`, actions));
  pending -= 1;
  drawSaved();
}

// The server refuses it unless `seen` is still true, so nobody's mark is replaced unseen.
function mark(given, marked = view) {
  if (!marked) return;
  const { pile } = marked;
  Object.assign(marked, given.points ? { points: given.points === "auto" ? null : given.points, items: [] } : given);
  pile.saving += 1;
  const work = async () => {
    try {
      const reply = await call("mark", { question, seen: marked.seen, ...given });
      if (reply.step) steps.push({ step: reply.step, pile });
      Object.assign(marked, pile.saving > 1 ? { seen: reply.marked.seen } : reply.marked);
      Object.keys(marked.seen).forEach((student) => (reply.marked.isOpen ? open.add(student) : open.delete(student)));
    } catch (error) {
      if (view === marked || !$("#finished").hidden) setTimeout(() => show(pile));
      throw given.comment ? new Error(`${error.message}\nYour comment was: ${given.comment}`) : error;
    } finally {
      pile.saving -= 1;
      drawMark();
    }
  };
  save(work, { "Show that answer": () => show(pile) });
  drawMark();
}

function toggle(id) {
  if (!view || !id) return;
  const others = view.items.filter((each) => each !== id);
  mark({ items: view.items.includes(id) ? others : [...others, id] });
}

function undo() {
  save(async () => {
    const last = steps.pop();
    if (!last) return;
    const { notes } = await call("undo", { step: last.step });
    if (notes.length) complain(notes.join("\n"));
    await fetchProgress();
    ahead = null;
    show(last.pile);
  });
}

function edit(row) {
  const { words, points, remove } = $("#item").elements;
  edited = row?.item ?? null;
  [words.value, points.value, remove.hidden] = [edited?.words ?? "", edited?.points ?? "", !edited];
  $("#item").classList.toggle("editing", Boolean(edited));
  $("#item-help").textContent = edited
    ? `This changes the marks of all who have it: ${row.count} so far.`
    : "Items add up from 0. If all of an answer's items are negative, they come off the full points.";
  if (edited) words.focus();
}

// A new item is also given to the answer that prompted it.
function saveItem(words) {
  const [old, shown, points] = [edited, view, $("#item").elements.points.value];
  save(async () => {
    const { step, items } = await call("item", { question, words, points, old });
    if (step) steps.push({ step, pile: current });
    $("#item").reset();
    await fetchProgress();
    if (!old && shown) mark({ items: [...shown.items, ...items] }, shown);
    else if (view) show(current);
  });
  document.activeElement.blur();
}

// Keys and buttons

const browse = (by) => show(piles[piles.indexOf(current) + (view ? by : 0)] ?? current);
const KEYS = {
  Enter: () => show(nextOpen()),
  ArrowRight: () => browse(1),
  ArrowLeft: () => browse(-1),
  p: () => $("#points").focus(),
  c: () => $("#comment").focus(),
  i: () => $("#item").elements.words.focus(),
  f: () => mark({ points: $("#points").dataset.most }),
  u: undo,
  ...Object.fromEntries([...DIGITS].map((digit, index) => [digit, () => toggle(rubric[index]?.item.id)])),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("#who").open) return;
  if (key === "Escape") {
    $("#item").reset();
    drawMark(true);
    target.blur();
  } else if (key === "Enter" && !event.shiftKey && target.matches("#points, #comment")) {
    event.preventDefault();
    const isMarked = target.id === "points" && target.value.trim();
    target.blur();
    if (isMarked) KEYS.Enter();
  } else if (KEYS[key] && !target.matches(key === "Enter" ? "input, textarea, a, button, summary" : "input, textarea")) {
    event.preventDefault();
    if (!event.repeat || key.startsWith("Arrow")) KEYS[key]();
  }
});

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  if (button?.dataset.out) {
    splitOff(current, [button.dataset.out]);
    ahead = null;
    show(current);
  }
  if (detail && !button?.form) button?.blur(); // after the mouse, Enter still goes on
  KEYS[button?.dataset.key]?.();
});

$("#points").onfocus = ({ target }) => target.select();
$("#points").onchange = ({ target }) => mark({ points: target.value.trim() || "auto" });
$("#comment").onchange = ({ target }) => mark({ comment: target.value });
$("#item").onsubmit = (event) => {
  event.preventDefault();
  saveItem(event.target.elements.words.value);
};
$("#item").onreset = () => edit(null);
$("#item").elements.remove.onclick = () => saveItem("");
addEventListener("beforeunload", (event) => {
  document.activeElement.blur();
  if (pending) event.preventDefault();
});

edit(null);
await inTurn(fetchProgress).catch(failedToShow);
await show(nextOpen() ?? piles[0]);
poll();
