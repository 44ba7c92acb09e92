"""Finding a page's lines and pictures. Many PDFs make an object of each letter, so there are thousands to pass over."""

import ctypes
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat
from typing import Any

from .layer import pdfium


def _bare(function: Any, result: Any, arguments: list[Any] | None) -> Any:
    """Wrapping an address and checking an argument each cost more than PDFium takes to answer."""
    bare: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    bare.argtypes = arguments
    return bare


_object_at = _bare(pdfium.FPDFPage_GetObject, ctypes.c_void_p, None)
_kind_of = _bare(pdfium.FPDFPageObj_GetType, ctypes.c_int, [ctypes.c_void_p])


def objects_on(page: Any, *kinds: int) -> Iterator[Any]:
    """In the order of drawing, and not those inside a group."""
    for found in re.finditer(b"[%b]" % bytes(kinds), _kinds(page)):
        yield pdfium.FPDFPage_GetObject(page.raw, found.start())


@lru_cache(1)
def _kinds(page: Any) -> bytes:
    """A byte for each object. They are asked for twice, and found once."""
    places = range(pdfium.FPDFPage_CountObjects(page.raw))
    return bytes(map(_kind_of, map(_object_at, repeat(ctypes.byref(page.raw.contents)), places)))
