"""Seeded random documents: however cells are arranged, no reader fails and none loses a figure."""

import random
import re

import pytest

from fanfold.tools.documents import parse_document
from tests.documents.printing import at, pdf

FILLERS = ["", "", "Quay", "Total:", "ASSETS", "and more", "$", ")", "%", "—", "2023", "Year ended", "•"]


def random_rows(seed):
    """Rows of cells, and the figures in them, each of which occurs once."""
    chance = random.Random(seed)
    figures = iter(range(30_000, 40_000))
    rows = [
        [str(next(figures)) if chance.random() < 0.4 else chance.choice(FILLERS) for _ in range(chance.randint(1, 6))]
        for _ in range(chance.randint(1, 12))
    ]
    return chance, [["Start"], *rows], {cell for row in rows for cell in row if re.fullmatch(r"3\d{4}", cell)}


def as_csv(_chance, rows):
    return "\n".join(map(",".join, rows)).encode()


def as_html(chance, rows):
    def cell(text):
        spans = f"colspan={chance.choice([1, 1, 1, 2, 3])} rowspan={chance.choice([1, 1, 1, 2])}"
        return f"<{chance.choice(['td', 'td', 'th'])} {spans}>{text}"

    return ("<table>" + "".join("<tr>" + "".join(map(cell, row)) for row in rows)).encode()


def as_pdf(chance, rows):
    cells = (
        at(40 + 90 * column + chance.choice([0, 0, 25]), 700 - 14 * number, text)
        for number, row in enumerate(rows)
        for column, text in enumerate(row)
        if text
    )
    return pdf("".join(cells))


@pytest.mark.parametrize(("write", "name"), [(as_csv, "a.csv"), (as_html, "a.html"), (as_pdf, "a.pdf")])
def test_every_figure_of_a_table_is_kept(write, name):
    for seed in range(300):
        chance, rows, figures = random_rows(seed)
        text = parse_document(write(chance, rows), name).text
        assert set(re.findall(r"\d{5,}", text)) == figures, seed
