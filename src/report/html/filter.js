const [all, words, status, shown, more] = ["all", "words", "status", "shown", "more"].map((id) =>
  document.getElementById(id),
);
const page = Number(all.dataset.page);
const tests = Array.from(all.querySelectorAll("tbody tr"), (row) => {
  const [state, name, file] = Array.from(row.cells, (cell) => cell.textContent);
  return { row, state, text: `${name} ${file}`.toLowerCase() };
});
let limit = page;

function show(newLimit) {
  limit = newLimit;
  const wanted = words.value.toLowerCase().split(/\s+/);
  const states = status.value;
  let matches = 0;
  for (const { row, state, text } of tests) {
    const fits = (!states || states.includes(state)) && wanted.every((word) => text.includes(word));
    const hidden = !fits || ++matches > limit;
    if (row.hidden !== hidden) row.hidden = hidden;
  }
  shown.value = matches ? `${Math.min(limit, matches)} of ${matches} shown` : "No test matches";
  more.hidden = matches <= limit;
}

words.addEventListener("input", () => show(page));
status.addEventListener("input", () => show(page));
more.addEventListener("click", () => show(limit * 4));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === words || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  all.scrollIntoView();
  words.focus();
});
addEventListener("click", (event) => {
  if (event.target.hash) document.querySelector(event.target.hash).open = true;
});
all.querySelector(".filter").hidden = false;
show(page);
