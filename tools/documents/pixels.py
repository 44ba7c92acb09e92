"""The size of a picture that nothing places on a page, from the header of its file."""

import re
import struct
from contextlib import suppress

_CM_IN_A_PIXEL = 2.54 / 96
_JPEG_FRAME = re.compile(rb"\xff[\xc0-\xc2]...(.{4})", re.DOTALL)
_BYTES_IN_A_SQUARE_CM = 250


def size_on_screen(data: bytes) -> tuple[float, float]:
    """Width and height in centimetres. In another format than PNG, GIF, BMP and JPEG, it is guessed from the bytes."""
    with suppress(struct.error):
        if pixels := _pixels(data):
            return pixels[0] * _CM_IN_A_PIXEL, pixels[1] * _CM_IN_A_PIXEL
    side: float = (len(data) / _BYTES_IN_A_SQUARE_CM) ** 0.5
    return side, side


def _pixels(data: bytes) -> tuple[int, ...]:
    if data.startswith(b"\x89PNG"):
        return struct.unpack_from(">II", data, 16)
    if data.startswith(b"GIF8"):
        return struct.unpack_from("<HH", data, 6)
    if data.startswith(b"BM"):
        return tuple(map(abs, struct.unpack_from("<ii", data, 18)))
    at = 2
    # From segment to segment, since one may hold a thumbnail with a frame of its own.
    while data.startswith(b"\xff\xd8") and data.startswith(b"\xff", at):
        if frame := _JPEG_FRAME.match(data, at):
            return struct.unpack(">HH", frame[1])[::-1]
        at += 2 + struct.unpack_from(">H", data, at + 2)[0]
    return ()
