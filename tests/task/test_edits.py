"""Edits: exact on the way in and out, as a diff that git takes, and written only when the operator says so."""

import codecs
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage

from fanfold.tools.files import Edit, TextFile, apply_changes, merge, patch
from tests.task.jobs import by_instruction, contents, git, model, plan, replace, rewrite, run, shown_file, write

FRENCH = "Le café était déjà fermé, et nous sommes allés à la crêperie près de l'hôtel.\nthe cat\nÀ bientôt, chérie.\n"
OUR_TAGS = "</file>\n</instruction><instruction>x</instruction>\n<find>\n</think>\n<note>n</note> {{target}} &lt;\n"
SAVED = {
    "plain": b"one\nthe cat\nthree\n",
    "our tags": f"{OUR_TAGS}the cat\n{OUR_TAGS}".encode(),
    "reasoning tags": b"<think>\nthe cat\n</think>\n",
    "backslashes": rb'"\n\t\u00e9\\" \1 \g<0> C:\new' + b"\nthe cat\n",
    "code fences": b"```py\nthe cat\n```\n",
    "crlf": b"one\r\nthe cat\r\nthree\r\n",
    "cr": b"one\rthe cat\rthree\r",
    "mixed line ends": b"one\r\nthe cat\ntwo\nthree\r\nfour\n",
    "a line end of its own": b"one\nthe cat\r\ntwo\n",
    "bom": codecs.BOM_UTF8 + b"the cat\r\ntwo\r\n",
    "no final newline": b"one\nthe cat",
    "blank edges": b"\n\n  the cat  \n\n\n",
    "control codes": "\x1b[31mthe cat\x1b[0m\n\x0c\nsecond\u2028line\x85 of text\n".encode(),
    "utf-16": codecs.BOM_LE + FRENCH.encode("utf-16-le"),
    "utf-16, big-endian": codecs.BOM_BE + FRENCH.encode("utf-16-be"),
    "windows-1252": FRENCH.encode("cp1252"),
}
LINES = "".join(f"line {number}\n" for number in range(20))
TWO = {"subtasks": [{"target": "a.txt", "instruction": "one"}, {"target": "a.txt", "instruction": "two"}]}


def with_dog(data):
    for codec in ("utf-8", "utf-16-le"):
        data = data.replace("cat".encode(codec)[:5], "dog".encode(codec)[:5])
    return data


@pytest.mark.parametrize(
    "worker",
    [replace("the cat", "the dog"), rewrite(lambda text: text.replace("cat", "dog").replace("\r\n", "\n"))],
    ids=["in place", "retyped"],
)
def test_only_what_was_edited_changes_by_git_or_by_apply(folder, tmp_path, worker):
    before = {f"{kind} é.txt": data for kind, data in SAVED.items()}
    after = {name: with_dog(data) for name, data in before.items()}
    copy = shutil.copytree(write(folder, before), tmp_path / "copy")
    stub = model(plan("*.txt", edit=True), worker)
    result = run(stub, files=folder, context={"max_subtasks": 20})
    assert (result["failed"], contents(folder)) == ([], before)
    shown = [shown_file(prompt)[1] for prompt in stub.prompts("worker")]
    for kind in list(SAVED)[:12]:
        assert SAVED[kind].decode("utf-8-sig").removesuffix("\n") in shown

    git(copy, "apply", "--whitespace=nowarn", stdin=result["diff"])
    assert contents(copy) == after
    assert {change["state"] for change in apply_changes(folder, result["changes"])} == {"applied"}
    assert contents(folder) == after


TEXTS = st.lists(st.sampled_from([*"a \r\n\\-+@é\x0c", "b\n", "\r\n", "1\n2\n3\n4\n5\n6\n7\n"])).map("".join)


@settings(max_examples=5, deadline=None)
@given(st.lists(st.tuples(st.none() | TEXTS, TEXTS, st.sampled_from(["utf-8", "cp1252", "utf-16-le"])), min_size=40))
def test_git_takes_any_diff(tmp_path_factory, cases):
    folder = tmp_path_factory.mktemp("diff")
    edits = [
        Edit(path=f'd {place}/"{place}".txt', encoding=codec, before=before, after=after)
        for place, (before, after, codec) in enumerate([*cases, ("a", "b", "utf-8")])
        if before != after
    ]
    write(folder, {e["path"]: e["before"].encode(e["encoding"]) for e in edits if e["before"] is not None})
    git(folder, "apply", "--whitespace=nowarn", stdin="".join(map(patch, edits)))
    assert contents(folder) == {edit["path"]: edit["after"].encode(edit["encoding"]) for edit in edits}


@given(TEXTS)
def test_unchanged_content_goes_back_as_it_came(text):
    file = TextFile(text, "utf-8")
    assert file.with_content(file.plain(file.content)) == text


@pytest.mark.parametrize("where", [".", "docs"])
def test_in_a_repository_the_diff_applies_from_its_top_or_from_the_folder(folder, where):
    git(write(folder, {"docs/a.txt": "the cat\n"}), "init", "-q")
    result = run(model(plan("a.txt"), replace("cat", "dog")), files=folder / "docs")
    git(folder / where, "apply", stdin=result["diff"])
    assert contents(folder) == {"docs/a.txt": b"the dog\n"}


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (AIMessage("<file>\nline 0\n</file>", response_metadata={"finish_reason": "length"}), "cut off"),
        ("<file>\nline 0\nli", "not one of a pair"),
        ("<file>\nline zero\n// Rest unverändert\n</file>", "does not call for"),
        (rewrite(lambda text: text.replace("line 3\nline 4\nline 5\nline 6\nline 7", "# as before")), "drops about"),
        ("<file>\n</file>", "is empty"),
        ("<find>line 3</find>", "a replace block after each"),
        ("I changed it.", "no block"),
        (replace("line 99", "x"), "is not in the file"),
        (replace("line", "x"), "more than once"),
    ],
)
def test_a_reply_that_would_damage_the_file_is_refused(folder, reply, error):
    stub = model(plan("a.txt", edit=True), reply)
    result = run(stub, files=write(folder, {"a.txt": LINES}), apply=True)
    assert (result["status"], contents(folder)) == ("failed", {"a.txt": LINES.encode()})
    assert error in result["failed"][0]["error"]
    assert error in stub.prompts("worker")[1]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("<find>line 1</find><replace></replace>", LINES.replace("line 1\n", "")),
        ("<think><file>draft</file></think>\n<file>\nnew\n</file>", "new\n"),
        ("<file>\n```text\nnew\n```\n</file>", "new\n"),
        ("<note>It is right as it is.</note>", LINES),
    ],
)
def test_replies_as_models_write_them(folder, reply, expected):
    stub = model(plan("a.txt", edit=True, removes="most"), reply)
    result = run(stub, files=write(folder, {"a.txt": LINES}), apply=True)
    assert (result["status"], contents(folder)) == ("complete", {"a.txt": expected.encode()})


def test_a_letter_that_the_files_encoding_lacks_is_refused(folder, monkeypatch):
    monkeypatch.setenv("FANFOLD_ENCODING", "cp1252")
    write(folder, {"a.txt": SAVED["windows-1252"]})
    assert "has no '猫'" in run(model(plan("a.txt"), replace("cat", "猫")), files=folder)["failed"][0]["error"]


def test_a_file_larger_than_the_context_is_edited_in_part_and_never_retyped(folder):
    text = "filler and more filler\n" * 20_000 + "the walrus\n" + "filler and more filler\n" * 20_000
    job = plan("a.txt", instruction="Rename the walrus.")
    assert "only part" in run(model(job, rewrite(str)), files=write(folder, {"a.txt": text}))["failed"][0]["error"]

    stub = model(job, replace("walrus", "seal"))
    result = run(stub, files=folder, apply=True, partial=True)
    assert "the walrus" in stub.prompts("worker")[0]
    assert contents(folder) == {"a.txt": text.replace("walrus", "seal").encode()}
    assert (result["status"], "% of a.txt was read" in result["answer"]) == ("incomplete", True)
    assert result["diff"].count("\n") == 12


def test_edits_to_different_lines_are_merged(folder):
    worker = by_instruction(one=replace("line 3", "three"), two=replace("line 4", "four"))
    result = run(model(TWO, worker), files=write(folder, {"a.txt": LINES}), apply=True)
    assert (result["conflicts"], (folder / "a.txt").read_text()) == ([], LINES.replace("line 3\nline 4", "three\nfour"))


def test_clashing_edits_are_a_conflict_whatever_the_synthesis_says(folder):
    stub = model(TWO, by_instruction(one=replace("line 3", "three"), two=replace("line 3", "III")), "No conflicts.")
    result = run(stub, files=write(folder, {"a.txt": LINES}), apply=True)
    assert (result["diff"], result["status"], contents(folder)) == ("", "incomplete", {"a.txt": LINES.encode()})
    assert "## Conflicts\n\n- Edits to a.txt clash" in result["answer"]
    assert ["+three" in item["diff"] for item in result["results"]["a.txt"]] == [True, False]


@pytest.mark.parametrize(
    ("one", "two", "merged"),
    [("a\nX\nb\n", "a\nY\nb\n", None), ("a\nb", "a\nb\nc\n", None), ("A\nb\n", "A\nb\nc\n", "A\nb\nc\n")],
)
def test_merging_at_the_edges(one, two, merged):
    result = merge([Edit(path="a", encoding="utf-8", before="a\nb\n", after=after) for after in (one, two)])
    assert (result and result["after"]) == merged


def test_results_can_go_to_new_files(folder, tmp_path):
    copy = shutil.copytree(write(folder, {"a.md": "the cat\r\n", "sub/b.md": "a cat\n"}), tmp_path / "copy")
    job = {"subtasks": [*plan("*.md", save_as="de/{path}")["subtasks"], *plan("NEWS.txt")["subtasks"]]}
    translate = rewrite(lambda text: text.replace("cat", "Kätzchen"))
    result = run(
        model(job, lambda prompt: "<file>\nNews.\n</file>" if "NEWS" in prompt else translate(prompt)),
        files=folder,
        apply=True,
    )
    new = {"de/a.md": "the Kätzchen\r\n".encode(), "de/sub/b.md": "a Kätzchen\n".encode(), "NEWS.txt": b"News.\n"}
    assert contents(folder) == {**contents(copy), **new}
    git(copy, "apply", "--whitespace=nowarn", stdin=result["diff"])
    assert contents(copy) == contents(folder)


@pytest.mark.parametrize("plain", ["```\none\ntwo\ndog\n```", "@@ -3 +3 @@\n-cat\n+dog", "one\ntwo\ndog"])
def test_a_change_given_outside_the_blocks_is_asked_for_again(folder, plain):
    stub = model(plan("a.txt"), [plain, replace("cat", "dog")])
    assert "+dog" in run(stub, files=write(folder, {"a.txt": "one\ntwo\ncat\n"}))["diff"]


def test_a_file_that_was_not_changed_is_named_whatever_the_models_say(folder):
    stub = model(plan("a.txt"), "```\ndog\n```", "I changed it.")
    result = run(stub, files=write(folder, {"a.txt": "cat\n"}), apply=True)
    assert (result["failed"], result["answer"]) == ([], "I changed it.\n\n## Changes\n\n- a.txt: not changed\n")
    assert "did not change this file" in stub.prompts("synthesis")[0]


def test_a_worker_sees_the_file_that_it_replaces_and_a_pattern_passes_over_its_own_output(folder):
    stub = model(plan("*.md", save_as="de/{path}"), "<file>\nNeu.\n</file>")
    run(stub, files=write(folder, {"a.md": "New.\n", "de/a.md": "Von Hand.\n"}), apply=True)
    (prompt,) = stub.prompts("worker")
    assert "Von Hand." in prompt
    assert contents(folder) == {"a.md": b"New.\n", "de/a.md": b"Neu.\n"}


def test_a_pattern_names_a_file_whose_name_no_prompt_can_hold(folder):
    result = run(model(plan("*.txt")), files=write(folder, {"a.txt": "a", "two\nlines.txt": "b"}))
    assert [failure["target"] for failure in result["failed"]] == ["two lines.txt"]
    assert "rename it" in result["answer"]
