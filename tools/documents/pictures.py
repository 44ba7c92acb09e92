"""Which pictures are named as unread: all that are not plainly decoration."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from .pixels import size_on_screen

_LONGEST_ICON, _THICKEST_RULE = 3.5, 0.4
_LARGEST_LOGO, _THICKEST_BANNER = 40, 2.5


class Picture(NamedTuple):
    """Its size is in centimetres. Copies of one picture have the same `content`."""

    width: float
    height: float
    content: Hashable
    in_top_margin: bool = False


def stored_picture(data: bytes) -> Picture:
    """One that nothing places on a page goes by its pixels."""
    return Picture(*size_on_screen(data), hash(data))


def unread_pictures(pictures: Iterable[Picture]) -> list[str]:
    pictures = list(pictures)
    copies = Counter(picture.content for picture in pictures)
    count = sum(not _is_decoration(picture, copies[picture.content] > 1) for picture in pictures)
    return [f"pictures, which may hold text: {count}"] if count else []


def _is_decoration(picture: Picture, repeats: bool) -> bool:
    short, long = sorted((picture.width, picture.height))
    may_be_a_logo = short * long <= _LARGEST_LOGO or short <= _THICKEST_BANNER
    return long < _LONGEST_ICON or short < _THICKEST_RULE or (may_be_a_logo and (repeats or picture.in_top_margin))
