// The style sheet shows a card on hover and on focus. This keeps it beside its mark and off the margin's notes.
const MARGIN = 12;

function place(cite) {
  const card = cite.querySelector(".card");
  const chip = cite.querySelector(".chip").getBoundingClientRect();
  const column = document.querySelector("main").getBoundingClientRect();
  const below = innerHeight - chip.bottom - MARGIN;
  const above = chip.top - MARGIN;
  card.classList.add("placed");
  card.style.maxHeight = "";
  const goesBelow = card.offsetHeight <= below || below >= above;
  card.style.maxHeight = `${goesBelow ? below : above}px`;
  card.style.top = `${goesBelow ? chip.bottom + 4 : chip.top - card.offsetHeight - 4}px`;
  card.style.left = `${Math.max(MARGIN, Math.min(chip.left - 48, column.right + 8 - card.offsetWidth))}px`;
}

const shown = () => document.querySelectorAll(".cite:hover, .cite:focus-within");

for (const cite of document.querySelectorAll(".cite")) {
  for (const type of ["mouseenter", "focusin", "click"]) {
    cite.addEventListener(type, () => {
      cite.classList.remove("dismissed");
      place(cite);
    });
  }
}
for (const type of ["scroll", "resize"]) {
  addEventListener(type, (event) => event.target.matches?.(".card") || shown().forEach(place), true);
}
addEventListener("keydown", ({ key }) => key === "Escape" && shown().forEach((cite) => cite.classList.add("dismissed")));
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((quotes) => (quotes.open = true)));
