// Stepping from claim to claim. The card docks at the bottom, so that its buttons stay under the pointer.
const stepper = document.querySelector("#stepper").content.firstElementChild;
const FLAGGED = stepper.dataset.flagged.split(" ");
let touring = FLAGGED, shown = null, stepping = false;

const toured = () => [...document.querySelectorAll(".card")].filter((card) => touring.includes(card.dataset.verdict));

function visit(card) {
  const opener = ["flag", "mark"].map((kind) => document.querySelector(`.${kind}[popovertarget="${card.id}"]`)).find(Boolean);
  opener.scrollIntoView({ block: "center", inline: "nearest" });
  stepping = true;
  cards.open(opener, { docked: true });
  stepping = false;
}

function step(by) {
  const all = toured();
  visit(all.at((all.indexOf(shown) + by) % all.length));
  stepper.querySelector(`[data-step="${by}"]`).focus({ preventScroll: true });
}

addEventListener("cardopen", ({ target }) => {
  shown = target;
  if (!stepping) touring = FLAGGED;
  const all = toured();
  if (!all.includes(shown)) return stepper.remove();
  stepper.querySelector("span").textContent = `${all.indexOf(shown) + 1} / ${all.length}`;
  shown.append(stepper);
});
addEventListener("click", ({ target }) => {
  const { verdicts, step: by } = target.closest("button")?.dataset ?? {};
  if (verdicts) [touring, shown] = [verdicts.split(" "), null];
  if (verdicts || by) step(Number(by ?? 1));
});
addEventListener("keydown", (event) => {
  const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.target.matches(".wide"));
  if (!by || !isPlain || !stepper.closest(":popover-open")) return;
  event.preventDefault();
  step(document.dir === "rtl" ? -by : by);
});

// A table that is too wide for a phone shows each row as a block. On a larger screen it scrolls, by keyboard too.
let fittedTo;
function fitTables() {
  if (fittedTo === innerWidth) return;
  fittedTo = innerWidth;
  const frames = [...document.querySelectorAll("main .wide")];
  frames.forEach((frame) => frame.classList.remove("stacked"));
  const overflowing = new Set(frames.filter((frame) => frame.scrollWidth > frame.clientWidth));
  for (const frame of frames) {
    const stacks = overflowing.has(frame) && innerWidth <= 640 && frame.querySelector("[data-column]");
    frame.classList.toggle("stacked", Boolean(stacks));
    if (overflowing.has(frame) && !stacks) frame.tabIndex = 0;
    else frame.removeAttribute("tabindex");
  }
}
addEventListener("resize", fitTables);
fitTables();

const contents = document.querySelector("#contents details"), hasMargin = matchMedia("(min-width: 75rem)");
if (contents) (hasMargin.onchange = () => (contents.open = hasMargin.matches))();
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((quotes) => (quotes.open = true)));
