"""HTML: a page's own text as Markdown, without the furniture of its site."""

from .reader import declared_charset, read_html, whole_page_text

__all__ = ["declared_charset", "read_html", "whole_page_text"]
