// Cards are popovers, so the browser shows one at a time and closes it on Escape or a click elsewhere, even with no
// script. This adds their place, a preview under the pointer, and where the focus goes.
const cards = (() => {
  const EDGE = 12, GAP = 6, DWELL = 180, GRACE = 400, LEAST_ROOM = 200;
  const narrow = matchMedia("(max-width: 40rem)");
  let current = null, timer;

  const openerAt = (target) => target.closest?.(".mark, .flag");
  const wordsOf = (card) => [...document.querySelectorAll(`[data-card="${card.id}"]`)];
  const inSight = new IntersectionObserver((entries) => {
    const { target, isIntersecting } = entries.at(-1);
    if (!isIntersecting && target === current?.opener) close();
  });

  // The claim and its mark together, which the card must not cover.
  function extent({ opener, words }) {
    const boxes = [opener, ...words].map((element) => element.getBoundingClientRect());
    return { top: Math.min(...boxes.map((box) => box.top)), bottom: Math.max(...boxes.map((box) => box.bottom)) };
  }

  // Measuring resets a card's scroll position, so it is done once. After that the card only follows its mark.
  function chooseSide() {
    const { card } = current, { top, bottom } = extent(current);
    const below = innerHeight - bottom - GAP - EDGE, above = top - GAP - EDGE;
    if (Math.max(below, above) < LEAST_ROOM) return false;
    current.below = below >= above || (card.offsetHeight <= below && below >= 2 * LEAST_ROOM);
    card.style.maxHeight = `${current.below ? below : above}px`;
    return true;
  }

  function follow() {
    if (!current?.card.classList.contains("beside")) return;
    const { card, opener, below } = current, { top, bottom } = extent(current);
    const page = document.documentElement, mark = opener.getBoundingClientRect();
    const left = Math.max(EDGE, Math.min(mark.left - card.offsetWidth / 2, page.clientWidth - card.offsetWidth - EDGE));
    const [from, to] = below ? [`${bottom + GAP}px`, "auto"] : ["auto", `${page.clientHeight - top + GAP}px`];
    card.style.inset = `${from} auto ${to} ${left}px`;
  }

  function place(docked) {
    const { card } = current;
    card.style.cssText = "";
    card.classList.remove("docked", "beside");
    card.classList.add(!docked && !narrow.matches && chooseSide() ? "beside" : "docked");
    follow();
    // A docked card grows upwards when its passage is opened, so the claim moves above the most that it can cover.
    const covered = extent(current).bottom + EDGE - innerHeight * 0.4;
    if (card.classList.contains("docked") && current.pinned && covered > 0) scrollBy(0, covered);
  }

  function open(opener, { pinned = true, docked = false } = {}) {
    close();
    const card = opener.popoverTargetElement, body = card.querySelector(".card-body");
    const rank = ({ dataset }) => (dataset.label === opener.dataset.label ? 0 : 1000) + Number(dataset.rank);
    body.append(...[...body.querySelectorAll(".evidence")].sort((one, other) => rank(one) - rank(other)));
    current = { opener, card, pinned, words: wordsOf(card) };
    card.dispatchEvent(new Event("cardopen", { bubbles: true }));
    card.showPopover({ source: opener });
    opener.classList.add("open");
    current.words.forEach((words) => words.classList.add("lit"));
    place(docked);
    body.scrollTop = 0;
    inSight.observe(opener);
    if (pinned) card.focus({ preventScroll: true });
  }

  function close() {
    clearTimeout(timer);
    current?.card.hidePopover();
  }

  addEventListener("beforetoggle", ({ target, newState }) => {
    if (newState !== "closed" || target !== current?.card) return;
    const { opener, card, words } = current;
    current = null;
    inSight.disconnect();
    opener.classList.remove("open");
    words.forEach((element) => element.classList.remove("lit"));
    if (card.contains(document.activeElement)) opener.focus({ preventScroll: true });
  }, true);

  addEventListener("click", (event) => {
    const opener = openerAt(event.target);
    if (!opener) return;
    event.preventDefault();
    if (current?.opener === opener && current.pinned) close();
    else open(opener);
  });

  // The delays let the pointer cross other marks, and the gap, on its way into a card.
  addEventListener("pointerover", ({ target, pointerType, buttons }) => {
    if (pointerType !== "mouse" || buttons || current?.pinned) return;
    clearTimeout(timer);
    const opener = openerAt(target);
    if (current && (current.card.contains(target) || opener === current.opener)) return;
    if (opener && !narrow.matches) timer = setTimeout(open, current ? GRACE : DWELL, opener, { pinned: false });
    else if (current) timer = setTimeout(close, GRACE);
  });
  addEventListener("pointerdown", ({ target }) => {
    clearTimeout(timer);
    if (current?.card.contains(target)) current.pinned = true;
  });
  addEventListener("focusin", ({ target }) => {
    if (current && target !== current.opener && !current.card.contains(target)) close();
  });
  addEventListener("toggle", ({ target }) => {
    if (target.open && current?.card.contains(target)) target.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }, true);
  addEventListener("keydown", (event) => {
    const body = current?.card === event.target && event.target.querySelector(".card-body");
    const lines = { ArrowDown: 1, ArrowUp: -1, PageDown: 5, PageUp: -5, " ": 5 }[event.key];
    if (!body || !lines) return;
    event.preventDefault();
    body.scrollBy(0, lines * 40);
  });
  addEventListener("scroll", follow, true);
  addEventListener("resize", () => current?.card.classList.contains("beside") && place(false));

  return { open };
})();
