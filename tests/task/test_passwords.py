"""A file with a password is edited around it. No model sees the password, and no blank is written."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from fanfold.graphs import create_task_graph
from fanfold.testing import ScriptedModel
from tests.task import jobs

SOURCE = 'port = 80\r\npassword = "correcthorsebattery"\r\nconnect(password)\r\n'
PORT = "<find>port = 80</find><replace>port = 81</replace>"
RETYPED = '<file>\nport = 81\npassword = "(withheld)"\nconnect(password)\n</file>'


def edited(folder, reply, task="Change the port", **planned):
    (folder / "db.py").write_bytes(SOURCE.encode())
    plan = {"subtasks": [{"target": "*.py", "instruction": "Change it", **planned}]}
    model = ScriptedModel(planner=plan, worker=f"Done.\n{reply}", synthesis="Done.")
    output = create_task_graph(model, files=folder, apply=True).invoke({"task": task})
    return output, "correcthorsebattery" in str([call.prompt for call in model.calls])


@pytest.mark.parametrize("reply", [PORT, RETYPED])
def test_the_other_lines_are_edited(folder, reply):
    output, leaked = edited(folder, reply)
    assert ((folder / "db.py").read_bytes().decode(), leaked) == (SOURCE.replace("80", "81"), False)
    assert "db.py (password)" in output["answer"]


@pytest.mark.parametrize(
    ("reply", "planned"),
    [
        ("<find>password =</find><replace>word =</replace>", {}),
        ('<find>password = "(withheld)"</find><replace>password = ask()</replace>', {}),
        (RETYPED, {"save_as": "copy.py"}),
    ],
)
def test_its_own_line_is_neither_changed_nor_copied(folder, reply, planned):
    output, leaked = edited(folder, reply, **planned)
    assert ([path.read_bytes().decode() for path in folder.iterdir()], leaked) == ([SOURCE], False)
    assert "naming the file in the task" in output["answer"]


def test_naming_the_file_is_consent(folder):
    _, shown = edited(folder, "<find>password =</find><replace>word =</replace>", "Change db.py", target="db.py")
    assert (shown, b'\nword = "correcthorsebattery"' in (folder / "db.py").read_bytes()) == (True, True)


@pytest.mark.parametrize(
    ("task", "target", "is_shown"),
    [
        ("Sort prod.env.", "prod.env", True),
        ("Sort `./credentials`", "credentials", True),
        ("Sort all but prod.env and db.py.", "*", False),
        ("Sort *.env, old/prod.env and prod.env.bak.", "prod.env", False),
        ("Check the credentials.", "credentials", False),
    ],
)
def test_both_the_user_and_the_plan_have_to_name_it(folder, task, target, is_shown):
    files = {"prod.env": "A=correcthorsebattery", "credentials": "correcthorsebattery", "db.py": SOURCE}
    jobs.run(model := jobs.model(jobs.plan(target)), task, files=jobs.write(folder, files))
    assert ("correcthorsebattery" in str([call.prompt for call in model.calls])) == is_shown


def test_sending_a_reviewed_plan_back_is_no_consent(folder):
    model, thread = jobs.model(jobs.plan("*")), {"configurable": {"thread_id": "1"}}
    graph = create_task_graph(model, files=jobs.write(folder, {"db.py": SOURCE}), checkpointer=InMemorySaver())
    (pause,) = graph.invoke({"task": "Sum it up"}, thread, context={"review_plan": True})["__interrupt__"]
    graph.invoke(Command(resume={"action": "edit", "subtasks": pause.value["subtasks"]}), thread)
    assert 'password = "(withheld)"' in model.prompts("worker")[0]
