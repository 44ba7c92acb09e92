"""PDF files and pictures: printed pages, whose paragraphs, headings and tables are told by where the text stands."""

from .ocr import has_ocr, read_image
from .reader import read_pdf

__all__ = ["has_ocr", "read_image", "read_pdf"]
