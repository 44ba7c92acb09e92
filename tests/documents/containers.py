"""Files that LibreOffice cannot write, built from the specifications [MS-CFB], [MS-OXMSG] and [MS-XLSB]."""

import io
import struct
import zipfile
from itertools import accumulate

NONE, END, SECTOR, SMALL_SECTOR = 0xFFFFFFFF, 0xFFFFFFFE, 512, 64


def compound_file(tree):
    """`tree` has bytes for a stream, each under 4,096, and a dictionary for a storage."""
    entries, small, small_links = [], bytearray(), []

    def chain(links, count):
        first = len(links)
        links += [*range(first + 1, first + count), END][:count]
        return first if count else END

    def add(name, content, sibling=NONE):
        place, child, start = len(entries), NONE, 0
        entries.append(None)
        if isinstance(content, dict):
            for each in sorted(content, key=lambda name: (len(name), name.upper()), reverse=True):
                child = add(each, content[each], child)
        else:
            start = chain(small_links, -(-len(content) // SMALL_SECTOR))
            small.extend(content + bytes(-len(content) % SMALL_SECTOR))
        kind, size = (1, 0) if isinstance(content, dict) else (2, len(content))
        entries[place] = [name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, NONE, sibling, child, start, size]
        return place

    add("Root Entry", tree)
    entries[0][2], entries[0][-2:] = 5, [1, len(small)]
    directory = b"".join(struct.pack("<64sHBB3I36xIQ", *entry) for entry in entries)
    parts = [bytes(small), struct.pack(f"<{len(small_links)}I", *small_links), directory]
    links = [0xFFFFFFFD]  # The first sector holds these links.
    _, small_links_at, directory_at = (chain(links, -(-len(part) // SECTOR)) for part in parts)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<9I", 1, directory_at, 0, 4096, small_links_at, directory_at - small_links_at, END, 0, 0)
    start = (part.ljust(SECTOR, b"\xff") for part in (header, struct.pack(f"<{len(links)}I", *links)))
    return b"".join([*start, *(part + bytes(-len(part) % SECTOR) for part in parts)])


def outlook_properties(values, header=bytes(8)):
    """`values` are texts, bytes and whole numbers, by the id of their property."""
    streams, rows = {}, b""
    for number, value in values.items():
        tag = number << 16 | {int: 0x3, str: 0x1F, bytes: 0x102}[type(value)]
        if not isinstance(value, int):
            stream = streams[f"__substg1.0_{tag:08X}"] = value.encode("utf-16-le") if isinstance(value, str) else value
            value = len(stream)
        rows += struct.pack("<IIQ", tag, 6, value)
    return {**streams, "__properties_version1.0": header + rows}


def outlook(values, recipients=(), attachments=()):
    counts = struct.pack("<8x4I8x", *[len(recipients), len(attachments)] * 2)
    tree = outlook_properties(values, counts)
    for kind, members in (("recip", recipients), ("attach", attachments)):
        tree |= {f"__{kind}_version1.0_#{n:08X}": outlook_properties(each) for n, each in enumerate(members)}
    return compound_file(tree)


def _record(kind, body=b""):
    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    return number(kind) + number(len(body)) + body


def _text(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def _list(kind, items):
    return _record(kind, struct.pack("<I", len(items))) + b"".join(items) + _record(kind + 1)


PLAIN, STRUCK, RAISED = range(3)


def _rich_text(runs):
    """As Excel writes it: the first run is in the cell's font."""
    starts = list(accumulate(len(text) for text, _ in runs))
    later = b"".join(struct.pack("<HH", start, font) for start, (_, font) in zip(starts, runs[1:], strict=False))
    text = _text("".join(text for text, _ in runs))
    return b"\1" + text + struct.pack("<I", len(runs) - 1) + later if later else b"\0" + text


def xlsb(rows, hidden=False, row_flags=(), filter_to=0, header="", struck_rows=(), more_parts=()):
    """A cell is a text, a list of texts with their fonts, or a number with its format: a text, or a built-in's id."""
    formats = [0, *dict.fromkeys(cell[1] for row in rows for cell in row if isinstance(cell, tuple))]
    ids = [164 + n if isinstance(code, str) else code for n, code in enumerate(formats)]
    own = [_record(44, struct.pack("<H", n) + _text(code)) for n, code in zip(ids, formats, strict=True) if n >= 164]
    looks = [(0, 0), (8, 0), (0, 1)]
    fonts = [_record(43, struct.pack("<4H13x", 220, strike, 400, up) + _text("Arial")) for strike, up in looks]
    of_cells = [_record(47, struct.pack("<3H10x", 0, n, font)) for font in range(3) for n in ids]
    styles = _list(615, own) + _list(611, fonts) + _list(626, of_cells[:1]) + _list(617, of_cells)
    cells, shared = b"", []
    for number, row in enumerate(rows):
        cells += _record(0, struct.pack("<IIHxB5x", number, 0, 300, dict(row_flags).get(number, 0)))
        style = STRUCK * len(ids) if number in struck_rows else 0
        for column, cell in enumerate(row):
            if isinstance(cell, str):
                cells += _record(6, struct.pack("<II", column, style) + _text(cell))
            elif isinstance(cell, list):
                cells += _record(7, struct.pack("<III", column, cell[0][1] * len(ids), len(shared)))
                shared.append(_record(19, _rich_text(cell)))
            else:
                cells += _record(5, struct.pack("<IId", column, style + formats.index(cell[1]), cell[0]))
    after = _record(161, struct.pack("<4I", 0, filter_to, 0, 1)) + _record(163, bytes(6)) if filter_to else b""
    after += _record(479, bytes(2) + _text(header) + b"\xff" * 20) if header else b""
    sheet = _record(156, struct.pack("<II", 0, 1) + _text("sheet1") + _text("Fares"))
    if hidden:
        sheet += _record(156, struct.pack("<II", 1, 2) + _text("sheet1") + _text("Scratch"))
    schemas = "http://schemas.openxmlformats.org"

    def links(**targets):
        each = (
            f'<Relationship Id="{target.rpartition("/")[2][:-4]}" Target="{target}" '
            f'Type="{schemas}/officeDocument/2006/relationships/{kind}"/>'
            for kind, target in targets.items()
        )
        return f'<Relationships xmlns="{schemas}/package/2006/relationships">{"".join(each)}</Relationships>'

    parts = {
        "[Content_Types].xml": f'<Types xmlns="{schemas}/package/2006/content-types"><Default Extension="bin" '
        'ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/></Types>',
        "_rels/.rels": links(officeDocument="xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": links(
            worksheet="worksheets/sheet1.bin", styles="styles.bin", sharedStrings="sharedStrings.bin"
        ),
        "xl/workbook.bin": _record(131) + _record(143) + sheet + _record(144) + _record(132),
        "xl/styles.bin": _record(278) + styles + _record(279),
        "xl/worksheets/sheet1.bin": _record(129) + _record(145) + cells + _record(146) + after + _record(130),
        "xl/sharedStrings.bin": _record(159, struct.pack("<II", *[len(shared)] * 2)) + b"".join(shared) + _record(160),
        **dict(more_parts),
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()
