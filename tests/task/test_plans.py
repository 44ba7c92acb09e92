"""What is settled before any worker is paid: the cap, the cost, and which files need a visit."""

import io
import re

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from fanfold.graphs import create_task_graph
from fanfold.runtime.errors import UsageError
from fanfold.runtime.settings import Operator
from tests.support.story import tag
from tests.task.jobs import TASK, model, plan, play, replace, run, workers_called, write

THREAD = {"configurable": {"thread_id": "1"}}
TWELVE = {f"{number:02}.md": "text" for number in range(12)}
FIRST_EIGHT, LAST_FOUR = list(TWELVE)[:8], list(TWELVE)[8:]
OVER = {**plan(*FIRST_EIGHT), "left_out": LAST_FOUR}
PETS = {"a.py": "the cat\n", "b.py": "a dog\n", "c.py": "The\n  CAT\n", "d.md": "the cat\n"}


@pytest.fixture
def few_unasked(monkeypatch):
    monkeypatch.setattr("fanfold.nodes.task.review.MOST_UNASKED", 10)


def test_a_pattern_is_one_subtask_and_its_cost_is_said_first(fanfold, provider, folder, monkeypatch):
    monkeypatch.setenv("FANFOLD_PRICES", '{"priced": [100, 100]}')
    play(provider, plan("*.md"))
    done = fanfold("task", "Do it.", "--files", write(folder, TWELVE), "--model", "priced", "--json")
    assert (done.json["status"], list(done.json["results"])) == ("complete", list(TWELVE))
    assert "12 subtasks: about 11,000 tokens, $1.14" in done.err.split("[1]")[0]


@pytest.mark.parametrize(
    "planner",
    [OVER, [plan(*TWELVE), {**plan(*FIRST_EIGHT), "left_out": []}], plan(*FIRST_EIGHT)],
    ids=["named", "dropped when asked again", "passed over in silence"],
)
def test_a_plan_that_stays_over_the_cap_pays_no_worker(folder, planner):
    result = run(stub := model(planner), files=write(folder, {**TWELVE, "other.py": ""}))
    assert ([call.role for call in stub.calls], result["status"]) == (["planner", "planner"], "failed")
    assert result["left_out"] == LAST_FOUR
    assert all(text in result["answer"] for text in ["--max-subtasks", *LAST_FOUR])


def test_the_planner_can_bring_it_under_the_cap_with_a_pattern(folder):
    result = run(stub := model([OVER, plan("*.md")]), files=write(folder, TWELVE))
    assert (result["status"], len(result["results"])) == ("complete", 12)
    assert "left out: 08.md, 09.md" in stub.prompts("planner")[1]


def test_what_was_left_out_is_planned_and_paid_for_alone(folder):
    stub = model([OVER, OVER, plan("*.md")])
    graph = create_task_graph(stub, files=write(folder, TWELVE), partial=True, checkpointer=InMemorySaver())
    assert graph.invoke(TASK, THREAD)["left_out"] == LAST_FOUR
    result = graph.invoke({}, THREAD, context={"retry": True})
    assert (result["status"], list(result["results"]), result["left_out"]) == ("complete", list(TWELVE), [])
    assert sorted(tag("target", prompt) for prompt in stub.prompts("worker")) == list(TWELVE)
    assert result["usage"]["calls"] == 1 + 4 + 1


def test_past_200_files_a_program_must_say_yes(folder):
    stub = model(plan("*.md"))
    with pytest.raises(UsageError, match=r"201 subtasks: about [\d,]+ tokens.*--yes"):
        run(stub, files=write(folder, {f"{number}.md": "" for number in range(201)}))
    assert stub.prompts("worker") == []


@pytest.mark.parametrize("context", [{"yes": True}, {"max_subtasks": 12}])
def test_it_can_say_so_beforehand(folder, few_unasked, context):
    assert len(run(model(plan("*.md")), context=context, files=write(folder, TWELVE))["results"]) == 12


@pytest.mark.parametrize(("reply", "done"), [(True, 12), ("no", 0)])
def test_with_a_checkpointer_it_is_asked(folder, few_unasked, reply, done):
    graph = create_task_graph(model(plan("*.md")), files=write(folder, TWELVE), checkpointer=InMemorySaver())
    assert graph.invoke(TASK, THREAD)["__interrupt__"][0].value["estimate"].startswith("12 subtasks")
    assert len(graph.invoke(Command(resume=reply), THREAD)["results"]) == done


@pytest.mark.parametrize(("typed", "done"), [("y\n", 12), ("\n", 0)])
def test_a_terminal_is_asked(fanfold, provider, folder, few_unasked, monkeypatch, typed, done):
    monkeypatch.setattr("sys.stdin", keyboard := io.StringIO(typed))
    keyboard.isatty = lambda: True
    play(provider, plan("*.md"))
    assert "Go ahead? [y/N]" in fanfold("task", "Do it.", "--files", write(folder, TWELVE)).err
    assert len(workers_called(provider)) == done


def test_a_script_is_stopped_and_goes_on_with_the_flag(fanfold, provider, folder, few_unasked):
    play(provider, plan("*.md"))
    stopped = fanfold("task", "Do it.", "--files", write(folder, TWELVE))
    assert (stopped.code, "add --yes" in stopped.err, len(provider.requests)) == (1, True, 1)
    assert fanfold("resume", re.search(r"fanfold resume (\w+)", stopped.err)[1], "--yes").code == 0
    assert len(provider.requests) == 1 + 12 + 1


def test_no_yes_passes_the_operators_ceiling(folder):
    options = {"files": write(folder, TWELVE), "operator": Operator(ceilings={"max_subtasks": 10})}
    with pytest.raises(UsageError, match="12 subtasks, over the limit of 10"):
        run(model(plan("*.md")), context={"yes": True}, **options)


def test_a_pattern_can_keep_to_the_files_that_hold_a_phrase(folder):
    job = {"subtasks": [*plan("*.py", containing="the cat")["subtasks"], *plan("*.md", containing=["ox"])["subtasks"]]}
    result = run(model(job), files=write(folder, PETS))
    assert (list(result["results"]), result["status"]) == (["a.py", "c.py"], "complete")
    assert "holds: ox" in result["answer"]


def test_a_file_that_cannot_be_read_stands_in_the_way_only_if_it_holds_the_phrase(folder):
    files = {"a.txt": "the cat", "b.txt": b"\xa35 a dog", "c.txt": b"\xa35 THE cat", "d.txt": "x" * 10_100_000}
    result = run(model(plan("*", containing="the cat")), files=write(folder, files))
    assert list(result["results"]) == ["a.txt", "c.txt"]


def test_a_withheld_file_that_holds_the_phrase_holds_back_a_rename(folder):
    files = {"a.txt": "the cat", "prod.env": "PET=cat hunter2", "test.env": "PET=dog"}
    stub = model(plan("*", containing="cat"), replace("cat", "dog"))
    result = run(stub, files=write(folder, files), apply=True)
    assert ([failure["target"] for failure in result["failed"]], result["written"]) == (["prod.env"], "none")
    assert not any("hunter2" in call.prompt for call in stub.calls)


def test_files_that_no_worker_may_have_are_named_if_they_hold_the_phrase(folder):
    held = dict.fromkeys(["a.md", ".github/b.md", "local.py", "build/c.py", ".git/config"], "The\ncat")
    others = {".gitignore": "local.py\nbuild/", ".empty": "", ".other": "a dog", "log.txt": b"\0the cat"}
    result = run(model(plan("*", containing="the cat")), files=write(folder, held | others))
    assert list(result["results"]) == ["a.md"]
    assert "passed over: .github/b.md, local.py, log.txt\n" in result["answer"]


def test_the_planner_can_search_once(folder):
    stub = model([{"search": ["the cat", "ox"]}, {"search": ["dog"]}, plan("a.py")])
    assert run(stub, files=write(folder, PETS))["status"] == "complete"
    first, second, third = stub.prompts("planner")
    assert "the cat: a.py, c.py, d.md\nox: (none)" in second.removeprefix(first)
    assert "could not be used" in third


def test_many_workers_for_one_file_are_pointed_to_the_table_command(folder):
    result = run(stub := model(plan("*.md", save_as="terms.csv")), files=write(folder, TWELVE))
    assert (result["status"], len(stub.calls)) == ("failed", 1)
    assert re.search(r"12 workers would each write terms.csv.*fanfold table", result["answer"])
