// A header sorts its column, and again in the other direction. Empty cells stay last either way.
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

function sortBy(header) {
  const body = header.closest("table").tBodies[0], sign = header.ariaSort === "ascending" ? -1 : 1;
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[header.cellIndex];
    return { row, number: Number(cell.dataset.number), text: cell.querySelector(".value")?.textContent ?? "" };
  });
  const order = (one, other) =>
    isNaN(one.number) - isNaN(other.number) || one.number - other.number || collator.compare(one.text, other.text);
  keyed.sort((one, other) => !one.text - !other.text || sign * order(one, other));
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
}

addEventListener("click", ({ target }) => {
  if (target.matches(".sheet thead button")) sortBy(target.parentElement);
  else if (target.matches(".value[data-card]") && getSelection().isCollapsed) cards.open(target.nextElementSibling);
});
