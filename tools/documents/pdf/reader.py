"""A PDF, page by page: its text layer, or OCR where that is missing."""

import re
import threading
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from typing import Any, NamedTuple

from ..document import Encrypted, MissingExtra, ParsedFile, SetupNeeded, Unreadable, from_pages
from ..icons import unread_icons
from ..limits import MAX_OCR_PAGES, MAX_PAGES, check_characters
from ..pictures import Picture, unread_pictures
from .direction import RIGHT_TO_LEFT
from .lines import with_rows_joined
from .ocr import LONGEST_SIDE, has_ocr, recognise
from .reflow import Block, pages_as_markdown, reflow, with_words_rejoined

# PDFium may not be entered by two threads, even for different documents.
_PDFIUM_LOCK = threading.Lock()
# What a font gives when the file does not say which letters its shapes are.
_NO_LETTER = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
# A scanner may stamp a page with a number, a date or its own name.
_LONGEST_STAMP = 150
# A registry's stamp runs to some lines. So does a slide, but its background is on other pages too.
_LONGEST_CERTIFICATE = 500
_SHAPES_OF_OUTLINED_TEXT = 200
# A shorter one is soon read in full, and a longer one would keep a search waiting.
_PAGES_WORTH_SKIMMING = range(10, 1001)
_INSTALL_OCR = "pip install 'fanfold[ocr]'"


class _Page(NamedTuple):
    blocks: list[Block]
    is_scan: bool = False
    pictures: Sequence[Picture] = ()
    backdrop: int | None = None


def read_pdf(data: bytes, most_ocr_pages: int = MAX_OCR_PAGES, *, skim: bool = False) -> ParsedFile:
    try:
        import pypdfium2
    except ImportError as error:
        raise MissingExtra("PDF") from error

    try:
        with _PDFIUM_LOCK:
            pdf: Any = pypdfium2.PdfDocument(data)
        try:
            return _read(pdf, most_ocr_pages, skim)
        finally:
            with _PDFIUM_LOCK:
                pdf.close()
    except pypdfium2.PdfiumError as error:
        if "password" in str(error) or "security" in str(error):
            raise Encrypted from error
        raise Unreadable("damaged, or not in the PDF format") from error


def _read(pdf: Any, most_ocr_pages: int, skim: bool) -> ParsedFile:
    with _PDFIUM_LOCK:
        if len(pdf) > MAX_PAGES:
            raise Unreadable(f"too large: {len(pdf):,} pages, and the limit is {MAX_PAGES:,}")
        if (
            pdf.get_formtype() == 1 and not pdf.formenv
        ):  # An AcroForm. This build of PDFium cannot open the newer XFA forms.
            pdf.init_forms()
        skim = skim and len(pdf) in _PAGES_WORTH_SKIMMING
        read = list(_text_pages(pdf, skim, all_pictures=not skim))
        if skim and any(page.backdrop is not None for page in read):  # Only the other pages tell if it is a scan.
            read = list(_text_pages(pdf, skim, all_pictures=True))
        read, title = list(_with_backdrops_told(read)), _title(pdf)
        pictures = (picture for page in read for picture in page.pictures if not skim)
        unread = [*_left_out(pdf), *unread_pictures(pictures)]
    pages = [page.blocks for page in read]
    scans = [number for number, page in enumerate(read, 1) if page.is_scan]
    can_ocr = bool(scans) and has_ocr()
    if skim and can_ocr:  # OCR is too slow to be done twice.
        return _read(pdf, most_ocr_pages, skim=False)
    by_ocr, illegible = list[int](), list[int]()
    tried = most_ocr_pages if can_ocr else 0
    for number in scans[:tried]:
        with _PDFIUM_LOCK, closing(pdf[number - 1]) as page, closing(_picture(page)) as bitmap:
            picture = bitmap.to_pil().copy()
        blocks, is_whole = recognise(picture)
        # A short text layer over a photograph is exact, and OCR would only repeat it.
        if _length(blocks) > (exact := _length(pages[number - 1])) + min(exact, _LONGEST_STAMP) * 0.2:
            pages[number - 1] = blocks
            by_ocr.append(number)
        if not (is_whole and pages[number - 1]):
            illegible.append(number)
    if illegible:
        unread.append(f"{_pages_are(illegible)} not legible, or only in part")
    if skipped := scans[tried:]:
        cause = f"over the limit of {most_ocr_pages} for OCR" if can_ocr else f"and OCR needs an extra: {_INSTALL_OCR}"
        if not any(character.isalpha() for page in pages for block in page for character in block.text):
            raise SetupNeeded(f"scanned, {cause}")
        unread.append(f"{_pages_are(skipped)} {'scans' if skipped[1:] else 'a scan'}, {cause}")
    if not any(pages):
        raise Unreadable("scanned, with no legible text" if scans else "it has no text")
    document = from_pages(title, pages_as_markdown(pages))
    return replace(document, ocr_pages=tuple(by_ocr), unread=tuple(unread), skimmed=skim)


def not_in_the_text(pdf: Any) -> tuple[list[int], list[str]]:
    """For a reader with no OCR: the numbers of the scanned pages, and what else it misses."""
    read = list(_with_backdrops_told(list(_text_pages(pdf, skim=False, all_pictures=True))))
    pictures = unread_pictures(picture for page in read for picture in page.pictures)
    icons = unread_icons(" ".join(block.text for page in read for block in page.blocks))
    return [number for number, page in enumerate(read, 1) if page.is_scan], [*_left_out(pdf), *pictures, *icons]


def _with_backdrops_told(pages: Sequence[_Page]) -> Iterator[_Page]:
    """What fills several pages is their background. What fills one, with little text on it, is a stamped scan."""
    backdrops = Counter(page.backdrop for page in pages)
    for page in pages:
        if page.backdrop is None:
            yield page
        elif backdrops[page.backdrop] > 1:
            yield _Page(page.blocks)
        else:
            yield _Page(page.blocks, is_scan=True) if _length(page.blocks) < _LONGEST_CERTIFICATE else page


def _text_pages(pdf: Any, skim: bool, *, all_pictures: bool) -> Iterator[_Page]:
    """Looking for pictures makes a skim a fifth slower, so it may keep to the pages that could be stamped scans."""
    from .forms import with_entries
    from .icons import with_icons
    from .layer import TextLayer
    from .pictures import pictures_on
    from .struck import struck_out

    characters, letters = 0, dict[Hashable, str]()
    for page in pdf:
        with closing(page), closing(page.get_textpage()) as text_page:
            if skim and _is_ordinary(page, text := text_page.get_text_range()):
                check_characters(characters := characters + len(text))
                blocks = with_words_rejoined([Block(text)])
                if all_pictures or _length(blocks) < _LONGEST_CERTIFICATE:
                    yield _Page(blocks, False, *pictures_on(page, text_page, _LONGEST_CERTIFICATE))
                else:
                    yield _Page(blocks)
                continue
            layer = TextLayer(text_page, struck_out(page, text_page))
            check_characters(characters := characters + len(layer.text))
            if _has_no_letters(layer.text):
                yield _Page([], is_scan=True)
                continue
            lines = [line for line in layer.lines() if line.text]
            rows = with_rows_joined(lines)
            blocks = reflow(with_entries(rows if skim else with_icons(rows, page, layer, letters), page, layer))
            is_scan = len(layer.text) < _LONGEST_STAMP and _is_a_picture(page, has_text=bool(lines))
            yield (
                _Page(blocks, is_scan=True)
                if is_scan
                else _Page(blocks, False, *pictures_on(page, text_page, _LONGEST_CERTIFICATE))
            )


def _is_ordinary(page: Any, text: str) -> bool:
    """Whether PDFium's plain text has all the words of the page, spelt as they would be searched for."""
    from .forms import has_entries

    if len(text) < _LONGEST_STAMP or _has_no_letters(text) or has_entries(page):
        return False
    return text.isascii() or not RIGHT_TO_LEFT.search(text)


def _has_no_letters(text: str) -> bool:
    return len(_NO_LETTER.findall(sample := text[:500])) > max(10, len(sample) / 3)


def _is_a_picture(page: Any, has_text: bool) -> bool:
    """Whether it is mostly an image, or has no text but many shapes, which may be the outlines of letters."""
    from .layer import pdfium

    width, height = page.get_size()
    covered = shapes = 0
    for item in islice(page.get_objects(max_depth=3), 2000):
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            outermost = item
            while outermost.container:
                outermost = outermost.container
            left, bottom, right, top = outermost.get_bounds()
            covered += (right - left) * (top - bottom)
        elif item.type == pdfium.FPDF_PAGEOBJ_PATH:
            shapes += 1
    if has_text:
        return covered > 0.6 * width * height
    return covered > 0.02 * width * height or shapes > _SHAPES_OF_OUTLINED_TEXT


def _picture(page: Any) -> Any:
    return page.render(scale=LONGEST_SIDE / max(*page.get_size(), 1))


def _length(blocks: Sequence[Block]) -> int:
    return sum(len(block.text) for block in blocks)


def _title(pdf: Any) -> str:
    try:
        return pdf.get_metadata_value("Title")
    except UnicodeDecodeError:
        return ""


def _left_out(pdf: Any) -> Iterator[str]:
    if pdf.get_formtype() == 2:
        yield "its form is of the XFA kind: print it to PDF"
    if count := pdf.count_attachments():
        yield f"files attached to it: {count}"


def _pages_are(numbers: Sequence[int]) -> str:
    """Such as "page 4 is", or "pages 1-3, 7 are"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {ranges} are" if numbers[1:] else f"page {ranges} is"
