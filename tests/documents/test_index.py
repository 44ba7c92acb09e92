import asyncio
import hashlib
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
import tantivy

from fanfold.evidence.text.words import ANALYZER
from fanfold.tools import Folder, Scope
from fanfold.tools.documents import FolderIndex, ParsedFile, workers

REFRESH = """
import os, signal, sys
from pathlib import Path
from fanfold.tools.documents import FolderIndex, index, workers

def read(file, named, skim, read=workers.parse_file):
    if file.name == sys.argv[3]:
        os.kill(os.getpid(), signal.SIGKILL)
    return read(file)

workers.parse_file, index._COMMIT_EVERY_SECONDS = read, float(sys.argv[4])
print(len(FolderIndex(Path(sys.argv[1]), Path(sys.argv[2]))))
"""


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def index(folder, cache):
    return FolderIndex(folder, cache)


def found(index, query, limit=5):
    return [path.name for path, _ in index.search(query, limit)]


def refresh_elsewhere(folder, cache, killed_at="", commit_seconds=10):
    command = [sys.executable, "-c", REFRESH, folder, cache, killed_at, str(commit_seconds)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("sailing ferry", "english.md"),
        ("CAFE tromso", "accents.md"),
        ("гавань", "russian.md"),
        ("渡轮什么时候开", "chinese.md"),
        ("時刻表", "japanese.md"),
        ("여객선", "korean.md"),
        ("budget", "budget-2024.md"),
        ('title:(ferries AND "\0\ud800 [*', "english.md"),
    ],
)
def test_search_finds_words_in_other_forms(index, write, query, name):
    write(
        {
            "english.md": "Two ferries sailed.",
            "accents.md": "The café in Tromsø.",
            "russian.md": "Лёд в гавани.",
            "chinese.md": "渡轮每天往返两次。",
            "japanese.md": "冬は時刻表が変わります。",
            "korean.md": "여객선은 하루에 두 번 운항합니다.",
            "budget-2024.md": "# Money\n\nIt ran out.",
        }
    )
    assert found(index, query)[0] == name


@pytest.mark.parametrize("query", ["", "?!", "unheard", "x" * 100_000], ids=len)
def test_a_query_that_matches_nothing_finds_nothing(index, write, query):
    write({"a.md": "Ferries."})
    assert found(index, query) == []


def test_a_long_document_ranks_by_its_best_part(index, write):
    filler = "Minutes were approved and the meeting went on.\n\n" * 2000
    scattered = f"Crane.\n\n{filler[:5000]}Repair.\n\n{filler[:5000]}Cost."
    write({"long.md": f"{filler}The cost to repair that crane was high.\n\n{filler}", "scattered.md": scattered})
    assert found(index, "crane repair cost") == ["long.md", "scattered.md"]


def test_a_long_document_does_not_crowd_out_the_rest(index, write):
    write({"long.md": "Crane after crane.\n\n" * 20_000, "short.md": "One crane stood by the old quay."})
    assert found(index, "crane") == ["long.md", "short.md"]


def test_a_document_named_by_the_best_hit_follows_it(index, write):
    write({"a.md": "# Aurora\n\nThe ferry was built by Nordvik Yard.", "b.md": "# Nordvik Yard\n\nIt lies in Bodø."})
    write({"c.md": "# Other Yard\n\nIt lies in Oslo."})
    assert found(index, "Where was Aurora built?") == ["a.md", "b.md"]


def test_only_indexed_files_can_be_got(index, folder, write):
    write({"sub/a.md": "# Quay\n\nText", ".secret.md": "x", "../outside.md": "x"})
    assert index.get(folder / "sub/a.md") == index.get("sub/a.md")
    assert (index.get("sub/a.md").title, index.get("sub/a.md").text) == ("Quay", "# Quay\n\nText")
    for path in (".secret.md", "../outside.md", folder.parent / "outside.md"):
        assert index.get(path) is None
    assert len(index) == 1


def test_refresh_follows_edits_deletions_and_new_ignore_rules(index, folder, write):
    write({"edited.md": "ferry", "deleted.md": "ferry", "ignored.md": "ferry", "kept.md": "ferry"})
    index.refresh()
    before = (folder / "edited.md").stat()
    write({"edited.md": "crane", ".gitignore": "ignored.md"})
    os.utime(folder / "edited.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "deleted.md").unlink()
    index.refresh()
    assert (found(index, "ferry"), found(index, "crane"), len(index)) == (["kept.md"], ["edited.md"], 2)


def test_reopening_reads_no_file_but_repeats_the_failures(index, folder, cache, write, monkeypatch):
    write({"good.md": "ferry", "sub/bad.docx": "not a zip", "huge.txt": ""})
    os.truncate(folder / "huge.txt", 60_000_000)
    time.sleep(0.05)  # Files written in the last tick of the clock are read again.
    failures = index.refresh()
    assert failures == [
        ("huge.txt", "too large: 60.0 MB, and the limit is 50 MB"),
        ("sub/bad.docx", "damaged, or not in the DOCX format"),
    ]
    monkeypatch.setattr(workers, "parse_file", lambda file, **how: pytest.fail(f"{file} was read again"))
    reopened = FolderIndex(folder, cache)
    assert (reopened.refresh(), found(reopened, "ferry"), len(reopened)) == (failures, ["good.md"], 1)


def test_a_file_is_retried_once_its_extra_is_installed(index, folder, monkeypatch):
    shutil.copy(Path(__file__).parent / "fixtures/report.pdf", folder)
    time.sleep(0.05)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pypdfium2", None)
        assert "fanfold[documents]" in dict(index.refresh())["report.pdf"]
    assert dict(index.refresh()) == {"report.pdf": "places with struck-out text: 1"}
    assert found(index, "quay") == ["report.pdf"]


def test_a_file_name_need_not_be_unicode(index, write):
    name = os.fsdecode(b"caf\xe9.md")
    write({name: "ferry"})
    assert found(index, "ferry") == [name]


def test_the_index_is_made_late_and_kept_private(index, cache):
    assert not cache.exists()
    assert (index.refresh(), len(index), found(index, "ferry")) == ([], 0, [])
    (home,) = cache.iterdir()
    assert stat.S_IMODE(home.stat().st_mode) == 0o700


@pytest.mark.parametrize("pattern", ["meta.json", "*.store", "*.term"])
def test_a_damaged_index_is_rebuilt(index, folder, cache, write, pattern):
    write({"a.md": "ferry"})
    index.refresh()
    for file in list(cache.rglob(pattern)):
        file.unlink()
        file.write_bytes(b"garbage" * 10)
    assert found(FolderIndex(folder, cache), "ferry") == ["a.md"]


def test_an_index_of_the_released_version_is_rebuilt_without_a_word(folder, tmp_path, write, capfd, caplog, recwarn):
    """That version's place, schema and records, written out here so that they do not follow the source."""
    write({"a.md": "ferry"})
    digest = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    (store := tmp_path / "indexes" / f"docs-{digest}" / "v4").mkdir(parents=True)
    schema = tantivy.SchemaBuilder()
    for name in ("stamp", "kind", "name"):
        schema.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in ("heading", "body"):
        schema.add_text_field(name, tokenizer_name="words")
    for name in ("file", "start"):
        schema.add_unsigned_field(name, indexed=True, fast=True)
    for name in ("path", "title", "text", "cause"):
        schema.add_bytes_field(name, stored=True, indexed=name == "path")
    (old := tantivy.Index(schema.build(), str(store))).register_tokenizer("words", ANALYZER)
    with old.writer() as writer:
        writer.add_document(tantivy.Document(stamp="1", kind="document", body="crane", path=b"a.md", text=b"crane"))

    coverage = asyncio.run((source := Folder(folder, home=tmp_path)).prepare())
    assert [page.text for page in asyncio.run(source.search("ferry crane", Scope()))] == ["ferry"]
    assert not (coverage.unreadable or any(capfd.readouterr()) or caplog.records or recwarn.list)
    assert not store.exists()


@pytest.mark.parametrize("commit_seconds", [0, 10])
def test_a_kill_while_indexing_leaves_nothing_stale(index, folder, cache, write, commit_seconds):
    write({f"{number}.md": "ferry" for number in range(9)})
    index.refresh()
    write({f"{number}.md": "crane" for number in range(9)})
    with refresh_elsewhere(folder, cache, "5.md", commit_seconds) as process:
        assert process.wait() == -signal.SIGKILL
    index.refresh()
    assert (len(found(index, "crane", 20)), found(index, "ferry"), len(index)) == (9, [], 9)


def test_processes_and_threads_share_one_index(index, folder, cache, write):
    write({f"{number}.md": f"ferry number{number}" for number in range(300)})
    processes = [refresh_elsewhere(folder, cache) for _ in range(2)]

    def refresh_and_search(number):
        index.refresh()
        return found(index, f"number{number}")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(refresh_and_search, range(12))) == [[f"{number}.md"] for number in range(12)]
    assert [process.communicate()[0] for process in processes] == ["300\n"] * 2


@pytest.mark.parametrize("python", [sys.executable, "no-such-python"])
def test_workers_read_what_one_process_reads(index, folder, write, monkeypatch, python):
    write({"a.md": "# Quay\n\nThe ferry.", "b.md": "The crane.", "c.docx": "not a zip"})
    alone = FolderIndex(folder, folder.parent / "alone")
    failures = alone.refresh()
    monkeypatch.setattr(workers, "_MANY_BYTES", 0)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    if python == sys.executable:
        monkeypatch.setattr(workers, "parse_file", lambda file, **how: pytest.fail("read in this process"))
    monkeypatch.setattr(sys, "executable", python)
    assert (index.refresh(), index.search("ferry crane", 5)) == (failures, alone.search("ferry crane", 5))


def test_unread_parts_and_how_to_cite_outlast_the_process(index, folder, cache, write, monkeypatch):
    write({"a.md": "x"})
    time.sleep(0.05)
    parsed = ParsedFile("Quay", "ferry\f\fcrane", ocr_pages=(3,), unread=("page 2 is a scan",))
    with monkeypatch.context() as patch:
        patch.setattr(workers, "parse_file", lambda file, **how: parsed)
        index.refresh()
    reopened = FolderIndex(folder, cache)
    assert (reopened.refresh(), reopened.get("a.md").ocr_pages) == ([("a.md", "page 2 is a scan")], (3,))


@pytest.mark.parametrize(("seconds_a_file", "in_workers"), [(0.001, False), (0.01, True)])
def test_only_files_that_are_slow_to_read_go_to_workers(monkeypatch, seconds_a_file, in_workers):
    read_here = []
    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=lambda: len(read_here) * seconds_a_file))
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    monkeypatch.setattr(workers, "read", read_here.append)
    monkeypatch.setattr(workers, "_read_in_workers", lambda jobs, count: jobs)
    jobs = [workers.Job(Path(f"{number}.md"), 100, named=False) for number in range(5000)]
    assert len(list(workers.read_all(jobs))) == len(jobs)
    assert (len(read_here) < len(jobs)) is in_workers
