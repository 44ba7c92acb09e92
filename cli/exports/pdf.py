"""The HTML page, printed by Chromium, which shapes every script and embeds the fonts that it uses."""

import logging
from concurrent.futures import ThreadPoolExecutor

from ...runtime.errors import FatalError, UsageError
from ...runtime.text import one_line
from ...tools.web.browser import chromium_on_path
from . import page
from .layout import Layout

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
    # Playwright's blocking calls refuse a thread that runs an event loop, as the caller's may.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(_print, page.render(layout).decode()).result()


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
