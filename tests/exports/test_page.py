"""The page in real Chromium, used as a reader would use it: by mouse, by keyboard and by touch."""

from pathlib import Path

import pytest
import pytest_asyncio

from fanfold.cli.exports import export
from fanfold.cli.exports.pdf import find_chromium
from tests.exports.long_report import long_report
from tests.support.provider import Raw

pytestmark = [pytest.mark.services, pytest.mark.asyncio(loop_scope="module"), pytest.mark.xdist_group("page")]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
OPEN = ".card:popover-open"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        yield (browser := await playwright.chromium.launch(executable_path=find_chromium()))
        await browser.close()


@pytest_asyncio.fixture(loop_scope="module")
async def show(browser, tmp_path):
    errors = []

    async def show(device, output=None, **options):
        export(output or long_report(), path := tmp_path / "report.html", passages=True)
        tab = await browser.new_page(**device, **options)
        tab.on("pageerror", lambda error: errors.append(error))
        await tab.goto(path.as_uri())
        return tab

    yield show
    for context in browser.contexts:
        await context.close()
    assert errors == []


async def middle(locator):
    box = await locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


async def is_in_sight(locator):
    """Whether it is what a finger would touch there."""
    return await locator.evaluate(
        """(element) => {
            const box = element.getClientRects()[0];
            return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }"""
    )


async def test_the_page_loads_and_runs_nothing_from_a_source(show, output):
    tab = await show(DESKTOP, output)
    requests, complaints = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    await tab.reload()
    await tab.locator(".mark").first.click()
    assert "<script>" in await tab.locator(OPEN).inner_text()
    assert await tab.evaluate("window.hacked") is None
    assert (len(requests), complaints) == (1, [])


async def test_a_card_stays_while_the_pointer_crosses_other_marks_to_its_link(show):
    tab = await show(DESKTOP)
    await tab.clock.install()
    await tab.clock.pause_at(2**32)
    await tab.locator(".mark").nth(2).hover()
    await tab.clock.run_for(300)
    card = await tab.locator(OPEN).get_attribute("id")
    for stop in (tab.locator(".mark").nth(4), tab.locator("h1"), tab.locator(f"{OPEN} a").first):
        await tab.mouse.move(*await middle(stop), steps=5)
        await tab.clock.run_for(150)
    await tab.clock.run_for(5000)
    assert await tab.locator(OPEN).get_attribute("id") == card
    await tab.mouse.move(5, 5)
    await tab.clock.run_for(1000)
    assert await tab.locator(OPEN).count() == 0


async def test_one_card_is_open_at_a_time_and_leaves_with_its_mark(show):
    tab = await show(DESKTOP)
    await tab.locator(".mark").nth(3).click()
    assert await tab.locator(f"{OPEN} .origin b").all_inner_texts() == ["Quay", "Ferry"], "the mark's own source first"
    assert "400 passengers" in await tab.locator(f"{OPEN} .original").inner_text()
    await tab.locator(".mark").first.click()
    assert await tab.locator(f"{OPEN} .origin b").all_inner_texts() == ["Ferry"]
    assert await is_in_sight(tab.locator(".lit"))
    await tab.mouse.wheel(0, 1500)
    await tab.locator(OPEN).wait_for(state="detached")


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["mouse", "touch"])
async def test_the_last_link_of_a_scrolled_card_opens_at_once_on_the_quoted_text(show, provider, device):
    decoy = "<p>The ferry carries 310 passengers on Sundays.</p><div style='height:5000px'></div>"
    fact = "<p>The <b>ferry</b> carries <code>310</code> passengers on <a href='/'>each crossing</a>.</p>"
    provider.routes["/ferry"] = lambda _: Raw(200, decoy + fact, {"content-type": "text/html"})
    tab = await show(device, long_report(f"{provider.url}/{{}}".format))
    press = tab.touchscreen.tap if device is PHONE else tab.mouse.click
    await press(*await middle(tab.locator(".mark").first))
    assert await tab.locator(f"{OPEN} .card-head").inner_text() == "SUPPORTED Its source was judged to state this."
    assert await tab.locator(f"{OPEN} .quote").inner_text() == "The ferry carries 310 passengers on each crossing."

    await press(*await middle(tab.locator(f"{OPEN} summary")))
    await tab.wait_for_function(f"() => document.querySelector('{OPEN} .card-body').scrollTop > 0")
    assert await is_in_sight(tab.locator(f"{OPEN} .passage mark").first)
    assert await tab.locator(f"{OPEN} .headings").inner_text() == "Harbour › Ferry"

    await tab.locator(f"{OPEN} a").scroll_into_view_if_needed()
    async with tab.context.expect_page() as opened:
        await press(*await middle(tab.locator(f"{OPEN} a")))
    await (await opened.value).wait_for_function("scrollY > 2000")


@pytest.mark.parametrize(
    ("quote", "source"),
    [
        ("| Tern | 310 | Built in Bergen |", "<table><tr><td>Tern<td>310<td>Built in Bergen</table>"),
        (
            "The quay is of granite and has two ramps, both steep.",
            "The quay is of granite and has two ramps,<sup>[4]</sup> both steep.",
        ),
        ("- Lines are cast off\n- The horn sounds twice", "<ul><li>Lines are cast off<li>The horn sounds twice</ul>"),
        ("Call ``depart()`` once the ramp is up.", "<pre>Call ``depart()`` once the ramp is up.</pre>"),
        ("这艘渡轮每次航行可搭载310名乘客。", "<p>据报道，这艘渡轮每次航行可搭载310名乘客。</p>"),
    ],
)
async def test_a_link_lands_on_text_that_the_page_sets_in_its_own_way(show, provider, quote, source):
    html = {"content-type": "text/html; charset=utf-8"}
    provider.routes["/ferry"] = lambda _: Raw(200, f"<div style='height:5000px'></div>{source}", html)
    output = long_report(f"{provider.url}/{{}}".format, "{seats}")
    output["claims"][0]["citations"][0]["quote"] = quote
    tab = await show(DESKTOP, output)
    await tab.locator(".mark").click()
    async with tab.context.expect_page() as opened:
        await tab.locator(f"{OPEN} a").click()
    await (await opened.value).wait_for_function("scrollY > 4000")


async def test_copied_prose_is_clean(show):
    tab = await show(DESKTOP, permissions=["clipboard-read"])
    await tab.locator("article ul").first.select_text()
    await tab.keyboard.press("Control+c")
    assert (await tab.evaluate("navigator.clipboard.readText()")).strip().splitlines() == [
        "Copy the crossing values to 15.",
        "The ferry carries 310 passengers. The quay opened in 1960.",
    ]


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["mouse", "touch"])
async def test_a_reviewer_steps_through_the_flags_without_moving_a_finger(show, device):
    tab = await show(device)
    press = tab.touchscreen.tap if device is PHONE else tab.mouse.click
    assert " ".join((await tab.locator(".legend").inner_text()).split()).startswith("58 claims: 21 supported")
    await press(*await middle(tab.get_by_role("button", name="12 weak")))
    place, seen = await middle(tab.get_by_role("button", name="Next")), []
    for _ in range(13):
        assert await is_in_sight(tab.locator(".flag.weak.open"))
        seen.append(await tab.locator(OPEN).get_attribute("id"))
        await press(*place)
    assert (len(set(seen)), seen[-1]) == (12, seen[0])
    await press(*await middle(tab.get_by_role("button", name="Close")))
    assert await tab.locator(OPEN).count() == 0


async def test_the_keyboard_steps_through_the_flags(show):
    tab = await show(DESKTOP)
    await tab.get_by_role("button", name="Review the flagged claims").focus()
    seen = []
    for key in ("Enter", "Enter", "ArrowRight", "ArrowLeft"):
        await tab.keyboard.press(key)
        seen.append(await tab.locator(f"{OPEN} :is(.verdict, .stepper span)").all_text_contents())
    assert seen == [["unsourced", "1 / 19"], ["weak", "2 / 19"], ["contradicted", "3 / 19"], ["weak", "2 / 19"]]
    await tab.keyboard.press("Escape")
    assert await tab.locator(".flag.weak:focus").count() == 1


@pytest.mark.parametrize("key", ["Enter", "Space"])
async def test_the_keyboard_opens_a_mark_walks_its_card_and_goes_on(show, key):
    tab = await show(DESKTOP)

    async def walk(presses):
        stops = []
        for _ in range(presses):
            await tab.keyboard.press("Tab")
            focused = tab.locator(":focus")
            assert await is_in_sight(focused)
            stops.append(await focused.get_attribute("aria-label") or await focused.inner_text())
        return stops

    await tab.locator(".mark").first.focus()
    await tab.keyboard.press(key)
    assert await walk(4) == ["Close", "Show the passage", "Open the source at this text", "unsourced"]
    assert await tab.locator(OPEN).count() == 0
    assert set(await walk(30)) == {"Source 1", "Source 2", "Source 3", "weak", "contradicted"}

    mark = await tab.locator(":focus").element_handle()
    await tab.keyboard.press(key)
    await tab.keyboard.press("Escape")
    assert await tab.locator(OPEN).count() == 0
    assert await mark.evaluate("(mark) => mark === document.activeElement")


async def test_a_phone_shows_every_column_and_the_contents(show):
    tab = await show(PHONE)
    boxes = "(all) => all.map((one) => one.getBoundingClientRect().toJSON())"
    assert await tab.evaluate("document.documentElement.scrollWidth") == 390
    assert max(box["right"] for box in await tab.locator("article td").evaluate_all(boxes)) <= 390
    assert min(min(box["width"], box["height"]) for box in await tab.locator(".mark, .flag").evaluate_all(boxes)) >= 30
    assert (await tab.locator("article").bounding_box())["y"] < 390, "the report starts in the top half"
    await tab.locator("#contents summary").tap()
    await tab.get_by_role("link", name="Route 5").tap()
    assert await is_in_sight(tab.get_by_role("heading", name="Route 5"))


async def test_cards_open_with_no_script_and_paper_has_the_flags_in_words(show):
    tab = await show(PHONE, java_script_enabled=False)
    await tab.locator(".mark").first.tap()
    assert "310 passengers" in await tab.locator(OPEN).inner_text()
    await tab.emulate_media(media="print")
    assert await tab.locator(".card:visible").count() == 0
    assert "1960.[2] [contradicted: the source says 1954]" in await tab.locator("article").inner_text()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_an_accessibility_checker_finds_nothing(show, device, scheme):
    import axe_playwright_python

    template = "# T\n\n{both} {none} {weak} {wrong}\n\n## {heading}\n\n{code}\n\n## S\n\n|A|B|\n|-|-|\n|{cell}|{yard}|"
    tab = await show(device, long_report(template=template), color_scheme=scheme)
    brightness = await tab.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (brightness < 128) == (scheme == "dark")
    await tab.evaluate(Path(axe_playwright_python.__file__).with_name("axe.min.js").read_text(encoding="utf-8"))
    for controls in (
        [],
        [".flag.contradicted", f"{OPEN} summary"],
        [f"{OPEN} .close", ".flag.weak", f"{OPEN} summary"],
    ):
        for control in controls:
            await tab.locator(control).first.click()
        results = await tab.evaluate("axe.run({ rules: { 'target-size': { enabled: true } } })")
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in results["violations"]] == []
        assert {"color-contrast", "button-name"} <= {rule["id"] for rule in results["passes"]}
