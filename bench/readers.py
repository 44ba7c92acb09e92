"""Measures the readers on files that are not ours.

python bench/readers.py web TESTS      # the tests/ folder of adbar/trafilatura, with eval/ and evaldata.json
python bench/readers.py files FOLDER   # any folder: what is read, what is not and why, and the CPU time
python bench/readers.py growth         # ten times the input, for shapes that have stalled parsers
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from fanfold.tools.documents import Unreadable, list_files, parse_document, parse_file

SHAPES: dict[str, Callable[[int], str]] = {
    "blank lines.html": lambda size: "<pre>a" + "\n" * size + "b",
    "line breaks.html": lambda size: "a" + "<br>" * size + "b",
    "rows.html": lambda size: "<table>" + "<tr><td>Quay<td>$<td>5" * size,
    "nesting.html": lambda size: "<div>" * size,
    "blank lines.md": lambda size: "\n" * size + "a",
    "spaces.md": lambda size: "# " + " " * size + "a",
    "small tables.csv": lambda size: "Port,Fare\nOslo,5\n\n" * size,
    "escapes.json": lambda size: '"' + "\\u00f8" * size + '"',
    "paragraphs.rtf": lambda size: r"{\rtf1 " + r"a\par " * size + "}",
}


def web(tests: Path) -> None:
    """Each page has phrases that must be kept, and phrases that must go. Pages that are not there are passed over."""
    kept = lost = unwanted = pages = 0
    started = time.process_time()
    for labels in json.loads((tests / "evaldata.json").read_text()).values():
        if not (file := tests / "eval" / labels["file"]).exists():
            continue
        text = ""
        with suppress(Unreadable):
            text = " ".join(parse_document(file.read_bytes(), "page.html").text.split())
        found = [" ".join(phrase.split()) in text for phrase in labels["with"]]
        kept, lost, pages = kept + sum(found), lost + found.count(False), pages + 1
        unwanted += sum(" ".join(phrase.split()) in text for phrase in labels["without"])
    print(f"{pages} pages, {(time.process_time() - started) / pages * 1000:.0f} ms of CPU each")
    print(f"precision {kept / (kept + unwanted):.3f}, kept {kept / (kept + lost):.3f}", end=", ")
    print(f"F1 {2 * kept / (2 * kept + unwanted + lost):.3f}")


def files(folder: Path) -> None:
    outcomes: Counter[str] = Counter()
    pages, started = 0, time.process_time()
    for path in list_files(folder):
        try:
            document = parse_file(path)
        except Unreadable as error:
            outcomes[f"not read: {str(error).partition(':')[0]}"] += 1
        else:
            outcomes["read in part" if document.unread else "read"] += 1
            pages += document.text.count("\f") + 1
    print(f"{outcomes.total()} files, {pages:,} pages, {time.process_time() - started:.1f} s of CPU")
    for outcome, count in outcomes.most_common():
        print(f"{count:6} {outcome}")


def growth() -> None:
    print("| Input | 7,500 | 75,000 |\n|---|---|---|")
    for name, make in SHAPES.items():
        cells: list[str] = []
        for size in (7_500, 75_000):
            data, started, outcome = make(size).encode(), time.process_time(), ""
            try:
                parse_document(data, name)
            except Unreadable:
                outcome = ", refused"
            cells.append(f"{time.process_time() - started:.3f} s{outcome}")
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["web", "files", "growth"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    arguments = parser.parse_args()
    if arguments.what == "growth":
        growth()
    else:
        (web if arguments.what == "web" else files)(arguments.folder)
