"""The HTML page, printed by Chromium, which shapes every script and embeds the fonts that it uses."""

import logging
from concurrent.futures import ThreadPoolExecutor

from ...runtime.errors import FatalError, UsageError
from ...runtime.text import one_line
from ...tools.web.browser import chromium_on_path
from . import page
from .layout import Layout

# Chromium prints only absolute links, so relative ones have this scheme until it is done.
_RELATIVE = "relative:"
# A letter that no font has is drawn as the same box as a code point that is no character at all.
_LETTERS_WITHOUT_A_FONT = """() => {
    const canvas = new OffscreenCanvas(32, 32).getContext("2d", { willReadFrequently: true });
    canvas.direction = "ltr";
    canvas.font = "24px serif";
    const drawn = (letter) => {
        canvas.clearRect(0, 0, 32, 32);
        canvas.fillText(letter, 0, 24);
        return new Uint32Array(canvas.getImageData(0, 0, 32, 32).data.buffer).join();
    };
    const box = drawn("\\u{10FFFD}");
    return [...new Set(document.body.textContent.match(/\\p{L}/gu))].filter((letter) => drawn(letter) === box).join("");
}"""


def find_chromium() -> str:
    if program := chromium_on_path():
        return program
    raise UsageError("Writing .pdf needs Chromium or Chrome on PATH. Install one, or write .html and print that.")


def render(layout: Layout) -> bytes:
    html = page.render(layout).decode().replace(' href=".', f' href="{_RELATIVE}.')
    # Playwright's blocking calls refuse a thread that runs an event loop, as the caller's may.
    with ThreadPoolExecutor(1) as thread:
        pdf = thread.submit(_print, html).result()
    # Spaces take its place, since a PDF finds its parts by their offsets.
    return pdf.replace(f"/URI ({_RELATIVE}".encode(), f"/URI {' ' * len(_RELATIVE)}(".encode())


def _print(html: str) -> bytes:
    from playwright.sync_api import Error, sync_playwright

    try:
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:
            tab = browser.new_page(offline=True)
            tab.set_content(html, timeout=0)
            if missing := tab.evaluate(_LETTERS_WITHOUT_A_FONT):
                logging.getLogger("fanfold").warning(
                    "No installed font has %s, so the PDF shows boxes there. Install the Noto fonts, or write .docx.",
                    one_line(missing, 20),
                )
            return tab.pdf(format="A4", print_background=True, tagged=True, outline=True)
    except Error as error:
        raise FatalError(f"Chromium could not print the PDF: {one_line(error.message, 200)}") from error
