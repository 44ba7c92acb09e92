"""fanfold table"""

import csv
import json
import re
import threading

import pytest

from tests.support.command import fanfold, start_fanfold, wait_until
from tests.table import sheets
from tests.table.sheets import ASK


@pytest.fixture(autouse=True)
def reader(provider):
    provider.chat = lambda request: json.dumps(sheets.reply(request.prompt))


def run_of(done):
    return re.search(r"^run (\w+):", done.stderr, re.MULTILINE)[1]


def test_it_writes_a_table_that_can_be_shown_and_followed_up(leases, tmp_path, provider):
    done = fanfold("table", ASK, "--docs", leases, "--columns", "tenant, rent:number", "-o", tmp_path / "out.csv")
    assert done.returncode == 0, done.stderr
    assert done.stderr.index("2 rows: about") < done.stderr.index("[1] harbour.md")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["row"], row["rent"], row["rent quote"]) for row in rows] == [
        ("harbour.md", "1200", "Rent: $1,200"),
        ("old/mill.txt", "950", "Rent: $950"),
    ]
    run = run_of(done)
    assert "| old/mill.txt | [Cedar GmbH]" in fanfold("show", run).stdout
    assert fanfold("show", run, "-o", tmp_path / "out.xlsx").returncode == 0
    assert ".xlsx" in fanfold("show", run, "-o", tmp_path / "out.docx").stderr
    sheets.write(leases, {"barn.txt": "Rent: $5\n"})
    output = json.loads(fanfold("table", "--follow-up", run, "--json").stdout)
    assert sheets.values(output)["barn.txt"] == [None, 5]
    assert (len(output["rows"]), output["usage"]["calls"], len(provider.requests)) == (3, 1, 3)


def test_a_rows_file_is_researched_and_never_overwritten(leases, tmp_path):
    rows = sheets.write(tmp_path, {"rows.csv": "lease;note\nHarbour;mine\n"}) / "rows.csv"
    (schema := tmp_path / "schema.json").write_text('{"properties": {"signed": {"type": "string", "format": "date"}}}')
    command = ["table", ASK, "--docs", leases, "--rows", rows, "--schema", schema]
    assert sheets.values(json.loads(fanfold(*command, "--json").stdout)) == {
        "Harbour": ["Harbour", "mine", "2021-03-04"]
    }
    assert "would overwrite" in fanfold(*command, "-o", rows).stderr


def test_the_output_names_the_lines_left_out_of_a_rows_file(leases, tmp_path):
    rows = sheets.write(tmp_path, {"rows.csv": "lease,size\nHarbour,1\nMill,2\nTotal,3\n"}) / "rows.csv"
    done = fanfold("table", ASK, "--docs", leases, "--rows", rows, "--columns", "tenant")
    assert "On your rows: Left out as a total: Total, 3" in done.stdout


def test_killed_partway_no_finished_row_is_paid_for_twice(tmp_path, provider):
    folder = sheets.write(tmp_path / "many", {f"{n:03}.txt": f"Rent: ${n + 100}\n" for n in range(230)})
    released, answer = threading.Event(), provider.chat

    def stalling(request):
        if sheets.tag("row", request.prompt) >= "215":
            released.wait(120)
        return answer(request)

    provider.chat = stalling
    refused = fanfold("table", ASK, "--docs", folder, "--columns", "rent:number", "--max-workers", 4)
    assert "230 rows: about" in refused.stderr and "--yes" in refused.stderr and not provider.requests
    with start_fanfold("resume", run_of(refused), "--yes") as process:
        try:
            wait_until(lambda: len(provider.requests) == 215 + 4)
        finally:
            process.kill()
    released.set()
    output = json.loads(fanfold("resume", run_of(refused), "--json").stdout)
    assert list(sheets.values(output).values()) == [[n + 100] for n in range(230)]
    assert len(provider.requests) == 230 + 4
