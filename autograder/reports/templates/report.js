// Sort and search the table of students. The page is complete without this.
const table = document.getElementById("table");
const search = document.getElementById("search");
const body = table.tBodies[0];
const rows = [...body.rows];
const heads = [...table.tHead.rows[0].cells];
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const texts = new Map(rows.map((row) => [row, fold([...row.cells].map((c) => c.textContent).join(" "))]));
const collator = new Intl.Collator(undefined, { numeric: true });

function show() {
  const words = fold(search.value).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => texts.get(row).includes(word)));
  body.replaceChildren();
  for (const row of found) body.append(row);
  document.getElementById("shown").textContent = `${found.length} of ${rows.length}`;
}

function sort(column, way) {
  for (const head of heads) head.removeAttribute("aria-sort");
  heads[column].setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
  const compare = (a, b) =>
    a.dataset.score ? a.dataset.score - b.dataset.score : collator.compare(a.textContent, b.textContent);
  rows.sort((a, b) => way * compare(a.cells[column], b.cells[column]));
}

// The search and the order belong to this entry of the browser's history, so Back finds them again.
let view = { words: "", column: 0, way: 0 };

function change(part) {
  view = { ...view, ...part };
  search.value = view.words;
  if (view.way) sort(view.column, view.way);
  show();
  history.replaceState(view, "");
}

search.addEventListener("input", () => change({ words: search.value }));
heads.forEach((head, column) =>
  head.addEventListener("click", () => change({ column, way: view.column === column && view.way > 0 ? -1 : 1 })),
);
addEventListener("pageshow", () => history.state && change(history.state));
addEventListener("hashchange", () => history.replaceState(view, ""));
