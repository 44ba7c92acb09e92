import pytest

from fanfold.graphs import create_research_graph
from fanfold.testing import ScriptedModel
from fanfold.tools import Folder


@pytest.mark.parametrize(
    ("pictures", "in_report"),
    [(["logo.png"], []), (["logo.png", "lease.jpg"], ["lease.jpg"]), (["1.png", "2.png"], ["1.png", "2.png"])],
)
def test_an_unread_picture_is_always_named_but_an_illustration_not_in_the_report(
    folder, write, tmp_path, pictures, in_report
):
    write({"quay.md": "The quay is new.", "ferry.md": "The ferry is old."} | dict.fromkeys(pictures, "no picture"))
    plan = {"done": False, "subtasks": [{"objective": "The quay", "queries": ["quay"]}]}
    finding = {"statement": "The quay is new.", "from": ["P1"]}
    lead = [plan, '{"done": true}\nThe quay is new. [F1]']
    model = ScriptedModel(lead=lead, subagent={"findings": [finding]}, citation={"verdicts": []})
    graph = create_research_graph(model, sources=[Folder(folder, home=tmp_path)])
    result = graph.invoke({"question": "Is the quay new?"})
    assert [name for name in pictures if name in result["report"]] == in_report
    for told in (" ".join(result["gaps"]), model.prompts("lead")[0]):
        assert all(name in told for name in pictures)


def test_files_that_are_unread_for_one_cause_share_a_line(folder, write, tmp_path):
    write({"quay.md": "The quay is new.", "a.pdf": "no PDF"} | dict.fromkeys(["x.env", "y.env", "z.env"], "A=1"))
    graph = create_research_graph(sources=[Folder(folder, home=tmp_path)], require_model=False)
    lines = [line for line in graph.invoke({"question": "quay"})["report"].splitlines() if "Not read" in line]
    assert [line.split(": ")[1] for line in lines] == ["a.pdf", "x.env, y.env, z.env"]
