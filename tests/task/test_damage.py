"""An edit may not lose what the plan did not mean to go, nor break a file's syntax."""

import pytest
from langchain_core.runnables import RunnableLambda

from fanfold.tools.files.damage import lines_lost, sentences_gone
from tests.task.jobs import by_instruction, contents, model, plan, replace, rewrite, run, write

FUNCTIONS = [
    f'def step_{n}(value):\n    """Adds {n}."""\n    total = value + {n}\n    return total\n\n' for n in range(60)
]
MODULE = "".join(FUNCTIONS)
PARAGRAPH = "The ferry leaves the north pier each morning and returns by the light of the evening lamps.\n"


def edited(folder, worker, name="a.py", text=MODULE, context=None, **planned):
    stub = model(plan(name, edit=True, **planned), worker)
    result = run(stub, context=context, files=write(folder, {name: text}), apply=True)
    return result, (folder / name).read_text(), len(stub.prompts("worker"))


@pytest.mark.parametrize("removes", [None, "some"])
@pytest.mark.parametrize(
    "worker",
    [
        rewrite(lambda _: FUNCTIONS[7]),
        rewrite(lambda _: "".join(FUNCTIONS[:3])),
        rewrite(lambda _: "".join(FUNCTIONS[:-1])),
        rewrite(lambda text: text.replace(FUNCTIONS[30], "") + "NEW = 1\n" * 40),
        replace("".join(FUNCTIONS[3:]).strip(), "# rest of the file unchanged"),
    ],
    ids=["only what changed", "stops early", "loses its end", "grows elsewhere", "a remark in a replacement"],
)
def test_a_loss_is_asked_for_again_and_then_refused(folder, worker, removes):
    result, text, calls = edited(folder, worker, removes=removes)
    assert (text, calls, result["written"]) == (MODULE, 2, "none")
    assert "which the plan does not call for" in result["failed"][0]["error"]


def test_a_second_reply_that_keeps_the_file_is_taken(folder):
    result, text, _ = edited(folder, [rewrite(lambda _: FUNCTIONS[7]), replace("Adds 7.", "Adds seven.")])
    assert (result["status"], text) == ("complete", MODULE.replace("Adds 7.", "Adds seven."))


@pytest.mark.parametrize(
    ("gone", "options"),
    [
        (1, {"removes": True}),
        (10, {"removes": True}),
        (59, {"removes": "most"}),
        (59, {"context": {"allow_removal": True}}),
    ],
)
def test_a_deletion_that_is_planned_or_permitted_is_made(folder, gone, options):
    _, text, calls = edited(folder, replace("".join(FUNCTIONS[:gone])[:-1], ""), **options)
    assert (text, calls) == ("".join(FUNCTIONS[gone:]), 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (MODULE, "".join(reversed(FUNCTIONS))),
        (MODULE, "class Steps:\n" + "".join(f"    {line}\n" for line in MODULE.splitlines())),
        (PARAGRAPH.replace(" ", "\n") * 20, PARAGRAPH * 20),
        (PARAGRAPH * 20, "渡轮每天早晨从北码头出发，傍晚在灯光中返回。\n" * 20),
        (
            "Паром каждое утро отходит от северного причала и возвращается при свете вечерних фонарей.\n" * 20,
            PARAGRAPH * 20,
        ),
        (
            MODULE,
            "".join(reversed(FUNCTIONS[30:])).replace('"""', "'''") + "".join(FUNCTIONS[:30]).replace("\n    ", "; "),
        ),
    ],
    ids=["reordered", "indented", "reflowed", "into Chinese", "from Russian", "moved and restyled"],
)
def test_text_that_only_changed_its_form_is_not_lost(before, after):
    assert lines_lost(before, after) == 0


@pytest.mark.parametrize(
    "slip",
    [
        replace(FUNCTIONS[7].strip(), "# rest unchanged"),
        replace('    """Adds 7."""\n    total = value + 7', '    """Adds seven."""'),
        rewrite(lambda text: text.replace("    total = value + 7\n", "")),
    ],
    ids=["a remark", "a line beside the change", "a line lost in retyping"],
)
@pytest.mark.parametrize("is_meant", [False, True])
def test_a_small_loss_is_put_to_the_worker_and_named_if_it_stays(folder, slip, is_meant):
    def second(prompt):
        assert "“total = value + 7”" in prompt
        return (slip if is_meant else replace("Adds 7.", "Adds seven."))(prompt)

    result, text, calls = edited(folder, [slip, second])
    assert (calls, result["written"], "value + 7\n" not in text) == (2, "all", is_meant)
    assert ("“total = value + 7”" in result["answer"]) == is_meant


def test_scattered_deletions_add_up():
    before = [f"setting_{n} = {n}\n" for n in range(100)]
    assert lines_lost("".join(before), "".join(line for n, line in enumerate(before) if n % 10 > 1)) == 20


def test_a_translation_that_stops_halfway_is_a_loss():
    assert (
        lines_lost(PARAGRAPH * 20, "Die Fähre verlässt jeden Morgen den Nordpier und kehrt abends zurück.\n" * 10) > 8
    )


@pytest.mark.parametrize(
    ("name", "text", "worker"),
    [
        ("a.py", "def f():\n    a = 1\n    return a\n", replace("a = 1", "a = 1\nb = 2")),
        ("a.py", "if x:\n    a = 1\n", replace("a = 1", "a = 1\nb = 2")),
        ("a.py", "def f():\n    a = 1\n", replace("    a = 1", "    a = 1\nreturn a")),
        ("a.json", '\ufeff{"a": 1}\n', replace('"a": 1', '"a": 1,')),
        ("a.toml", "a = 1\n", replace("a = 1", "a = 1\na = 2")),
    ],
    ids=["unindented", "unindented but parsable", "return outside", "json", "toml"],
)
def test_an_edit_that_breaks_the_file_is_refused(folder, name, text, worker):
    result, now, calls = edited(folder, worker, name, text)
    assert (result["status"], now, calls) == ("failed", text, 2)


def test_a_file_that_did_not_parse_can_still_be_edited(folder):
    assert edited(folder, replace("cat", "dog"), "a.json", '// pets\n["cat"]\n')[1] == '// pets\n["dog"]\n'


def test_edits_that_break_the_file_only_together_are_a_conflict(folder):
    job = {"subtasks": [{"target": "a.toml", "instruction": name} for name in ("one", "two")]}
    worker = by_instruction(one=replace("a = 1", "c = 1"), two=replace("b = 2", "c = 2"))
    result = run(model(job, worker), files=write(folder, {"a.toml": "a = 1\n\nb = 2\n"}), apply=True, partial=True)
    assert (len(result["conflicts"]), contents(folder)) == (1, {"a.toml": b"a = 1\n\nb = 2\n"})


@pytest.mark.parametrize("content", [FUNCTIONS[0], MODULE + "def"])
def test_the_same_holds_for_a_worker_of_the_users_own(folder, content):
    worker = RunnableLambda(lambda _: {"new_content": content})
    result = run(model(plan("a.py")), worker=worker, files=write(folder, {"a.py": MODULE}), apply=True)
    assert (result["status"], contents(folder)) == ("failed", {"a.py": MODULE.encode()})


CLAUSES = [f"The tenant keeps shed {n} in good repair, and lets the board inspect it at any time." for n in range(12)]
LEASE = "# Leese\n\n" + "".join(f"{clause} Its deposit is ${n}50.\n\n" for n, clause in enumerate(CLAUSES))


def test_sentences_cut_from_lines_that_stay_are_asked_about_and_then_quoted(folder):
    worker = rewrite(lambda _: "# Lease\n\n" + "\n\n".join(CLAUSES))
    result, _, calls = edited(folder, worker, "a.md", LEASE)
    assert calls == 2
    assert "text removed: “Its deposit is $050.”, “Its deposit is $150.”" in result["answer"].replace("\\", "")


@pytest.mark.parametrize(
    "after",
    [
        LEASE.replace(" Its", "\nIts"),
        LEASE.replace(". Its deposit", ", and its deposit"),
        LEASE.replace("Its deposit is", "A bond must be paid of"),
        "# Lease\n\n" + "\n\n".join([*CLAUSES, *(f"Its deposit is ${n}50." for n in range(12))]),
        "".join(f"Der Mieter hält Schuppen {n} instand und zahlt dafür {n}50 Dollar Kaution.\n\n" for n in range(12)),
    ],
)
def test_a_sentence_that_is_wrapped_joined_reworded_moved_or_translated_is_not_gone(after):
    assert sentences_gone(LEASE, after) == []
