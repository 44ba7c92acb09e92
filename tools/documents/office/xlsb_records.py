"""The records that each part of an XLSB file is a row of."""

from collections.abc import Iterable, Iterator

# Its type, as [MS-XLSB] numbers them, and its body.
Record = tuple[int, bytes]


def joined(records: Iterable[Record]) -> bytes:
    return b"".join(_small(kind) + _small(len(body)) + body for kind, body in records)


def records_in(data: bytes) -> Iterator[Record]:
    at = 0
    while at < len(data):
        kind, at = _read_small(data, at)
        size, at = _read_small(data, at)
        yield kind, data[at : (at := at + size)]


def _read_small(data: bytes, at: int) -> tuple[int, int]:
    """A number of seven bits to a byte, and where it ends."""
    if data[at] < 128:
        return data[at], at + 1
    rest, end = _read_small(data, at + 1)
    return data[at] & 127 | rest << 7, end


def _small(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _small(number >> 7)
