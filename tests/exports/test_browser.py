"""The page in real Chromium, and the PDF that it prints."""

import pypdfium2
import pytest

from fanfold.cli.exports import export
from fanfold.cli.exports.pdf import find_chromium
from fanfold.cli.main import main
from fanfold.graphs import create_citation_graph
from fanfold.tools import Page
from tests.support.provider import Raw

pytestmark = pytest.mark.services


@pytest.fixture
async def tab():
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium())
        yield await browser.new_page(viewport={"width": 1280, "height": 800})
        await browser.close()


async def show(tab, output, tmp_path):
    export(output, path := tmp_path / "report.html")
    await tab.goto(path.as_uri())


async def test_a_citation_shows_its_quote_to_the_pointer_and_the_keyboard(tab, output, tmp_path):
    requests, complaints = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    await show(tab, output, tmp_path)
    cards, chips = tab.locator(".card:visible"), tab.locator(".chip")
    assert await cards.count() == 0

    await chips.first.hover()
    assert await cards.locator(".quote").text_content() == output["claims"][0]["quotes"][0]
    assert "<script>" in await cards.inner_text()
    box = await chips.first.bounding_box()
    await tab.mouse.move(box["x"] + 5, box["y"] + 60, steps=30)
    assert await cards.count() == 1, "the pointer can travel from the mark to the card"

    await tab.mouse.move(0, 0)
    await chips.nth(1).focus()
    assert "40 passengers" in await cards.inner_text()
    await tab.keyboard.press("Tab")
    assert (await tab.locator(":focus").get_attribute("href")).startswith("https://launch.example/#:~:text=The")
    await tab.keyboard.press("Escape")
    assert await cards.count() == 0

    assert await tab.evaluate("window.hacked") is None
    assert (len(requests), complaints) == (1, [])


async def test_dark_phone_and_print(tab, output, tmp_path):
    async def brightness():
        return await tab.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")

    await show(tab, output, tmp_path)
    assert await brightness() > 200
    await tab.emulate_media(color_scheme="dark")
    assert await brightness() < 50

    await tab.set_viewport_size({"width": 340, "height": 600})
    assert await tab.evaluate("document.documentElement.scrollWidth") <= 340
    await tab.locator("td .chip").click()
    box = await tab.locator(".card:visible").bounding_box()
    assert 0 <= box["x"] <= 340 - box["width"]
    assert 0 <= box["y"] <= 600 - box["height"]

    await tab.emulate_media(media="print")
    assert await tab.locator(".card:visible").count() == 0
    assert await tab.locator(".note.weak").is_visible()


async def test_the_link_scrolls_the_source_to_the_quote(tab, provider, tmp_path):
    fact = "The well-known ferry, built in Bergen, carries 310 passengers on each of its daily crossings."
    source = f"<div style='height:5000px'>Intro</div><p>{fact}</p>"
    provider.routes["/ferry"] = lambda _: Raw(200, source, {"content-type": "text/html"})
    documents = [Page(f"{provider.url}/ferry", "Ferry", fact)]
    graph = create_citation_graph(settings={"use_model": False})
    await show(tab, await graph.ainvoke({"report": fact, "documents": documents}), tmp_path)
    await tab.locator(".chip").hover()
    async with tab.context.expect_page() as opened:
        await tab.locator(".card a").click()
    await (await opened.value).wait_for_function("scrollY > 4000")


def test_the_pdf_has_the_text_the_flags_and_the_quotes_in_every_script(output, tmp_path, caplog):
    export({**output, "language": "ar"}, tmp_path / "right-to-left.pdf")
    export(output, path := tmp_path / "report.pdf")
    text = "".join("".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)).split())
    for expected in (
        "Boats&ships",
        "每次可搭载310名乘客",
        "unsourced",
        "thefigure99",
        "well-rested",
        "https://zh.example/",
    ):
        assert expected in text
    assert caplog.records == []


def test_a_letter_that_no_font_has_is_reported(tmp_path, caplog):
    (report := tmp_path / "a.md").write_text("Tea is written \U00030001.", encoding="utf-8")
    assert main(["verify", str(report), "--offline", "-o", str(tmp_path / "a.pdf")]) == 0
    assert "No installed font has \U00030001" in caplog.text
