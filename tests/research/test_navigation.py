"""A subagent moving through sources, and over all the files of a folder."""

import re
from itertools import pairwise

import pytest

from fanfold.graphs import create_research_graph
from fanfold.testing import ScriptedSource
from fanfold.tools import Folder, Page
from tests.support import story


def chapter(name, count=60):
    return f"## {name}\n\n" + "\n\n".join(
        f"{name} note {n}: {'the tide came and went, ' * 12}as ever." for n in range(count)
    )


MANUAL = "\n\n".join(["The ferry manual.", chapter("Engines"), chapter("Lifeboats", 8), chapter("Tickets")])


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, text in files.items():
            (path := tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return Folder(tmp_path / "docs", home=tmp_path / "home")

    return write


def run(source, *replies, queries=("ferry manual",), **context):
    plan = {"done": False, "subtasks": [{"objective": "ferry", "queries": list(queries)}]}
    model = story.model(lead=[plan, story.done("It is so. [F1]")], subagent=[*replies, story.state_passages])
    result = create_research_graph(model, sources=[source]).invoke({"question": "ferry"}, context=context)
    return model, result


def answer(source, *replies, **options):
    """What the last of the replies brought."""
    *_, before, after = run(source, *replies, **options)[0].prompts("subagent")
    return after.removeprefix(before)


def web(text):
    return ScriptedSource([Page("https://ferry.example/", "Ferry manual", text)])


@pytest.fixture(params=["web", "folder"])
def manual(request, folder):
    return web(MANUAL) if request.param == "web" else folder({"manual.md": MANUAL})


@pytest.mark.parametrize("asked", ["S1 § Lifeboats", "[S1] section: lifeboats", "s1 Lifeboats"])
def test_a_section_comes_whole_and_alone(manual, asked):
    prompt = run(manual, {"read": [asked]})[0].prompts("subagent")[-1]
    assert [prompt.count(f"Lifeboats note {n}:") for n in range(8)] == [1] * 8
    assert "Tickets" not in prompt


def test_a_long_source_gives_its_outline_whose_places_can_be_read(manual):
    line = int(re.search(r"Tickets \((\d+)\)", answer(manual, {"read": "S1"}))[1])
    shown = answer(manual, {"read": f"S1 lines {line}-{line + 4}"})
    assert re.findall(r"\w+ note \d+", shown) == ["Tickets note 0", "Tickets note 1"]


def test_a_short_source_comes_whole():
    prompt = run(web(f"The ferry manual.\n\n{chapter('Engines', 50)}"), {"read": "S1"})[0].prompts("subagent")[-1]
    assert [prompt.count(f"Engines note {n}:") for n in range(50)] == [1] * 50


def test_a_part_that_is_too_long_is_read_on_from_its_last_passage():
    def read_on(prompt):
        assert "This part goes on" in prompt
        return {"read": re.findall(r"\[(P\d+)\]", prompt)[-1]}

    prompt = run(web(f"The ferry manual.\n\n{chapter('Engines', 90)}"), {"read": "S1 § Engines"}, read_on)[0]
    assert re.findall(r"Engines note (\d+)", prompt.prompts("subagent")[-1]) == list(map(str, range(90)))


def test_pages_a_search_within_and_a_part_that_is_not_there():
    source = web("\f".join(["The ferry manual.", *(chapter(f"Deck {n}", 20) for n in "ABCD"), "Dogs travel free."]))
    assert set(re.findall(r"p\. \d", answer(source, {"read": "S1 pages 4-5"}))) == {"p. 4", "p. 5"}
    assert "Dogs travel free." in answer(source, {"read": "S1 search dog"})
    assert "It has 6 pages" in answer(source, {"read": "S1 p. 40"})
    assert "It has no heading" in answer(source, {"read": "S1 § Catering"})


def test_prompts_only_grow_and_searches_of_one_reply_share_no_text(manual):
    model, _ = run(manual, {"search": ["lifeboats note", "Lifeboat notes"]}, {"read": "S1 outline"})
    prompts = model.prompts("subagent")
    assert len(prompts) == 3 and all(later.startswith(earlier) for earlier, later in pairwise(prompts))
    assert prompts[-1].count("Lifeboats note 3:") == 1
    assert "Nothing new." in prompts[1]


def proposals(count):
    def text(n):
        return f"Proposal on the ferry\nStatus:  {'Final' if n % 2 else 'Finalist'}\nVersion: 3.1{n % 3 or 50}\n"

    return {f"plans/plan-{n:04}.txt": text(n) for n in range(count)}


def test_every_file_that_holds_the_phrases_is_found_counted_and_can_be_cited(folder):
    def cite_all(prompt):
        ids = re.findall(r"\[(P\d+)\]", prompt.rpartition("<results>")[2])
        return {"findings": [f"Of the 30 files, 5 are final. [{ids[0]}-{ids[-1]}]"]}

    find = {"files": "plans/*.TXT", "phrases": ["status: final", "Version:*3.11"]}
    model, result = run(
        folder({**proposals(30), "other.txt": "Status: Final\nVersion: 3.11"}), {"find": find}, cite_all
    )
    assert re.search(r"Of the 30 files in docs that match \S+, 5 hold", model.prompts("subagent")[1])
    assert set(re.findall(r"plan-00(\d\d)", str(result["findings"][0]["urls"]))) == {"01", "07", "13", "19", "25"}


def test_many_lines_come_in_pages_with_none_lost(folder):
    source = folder(proposals(150))
    first, second = (answer(source, {"find": {"phrases": "Status: Final", "page": page}}) for page in (1, 2))
    assert ("75 hold" in first, "page 1 of 2" in first, "For the next" in second) == (True, True, False)
    assert [len(re.findall(r"\[P\d+\] Status", shown)) for shown in (first, second)] == [60, 15]


def test_files_are_listed_by_pattern_and_read_by_path(folder):
    source = folder({**proposals(30), "plans/old.docx": "not a zip", "my notes.md": "Dogs travel free."})
    listed = answer(source, {"find": [{"files": "**/*-002?.*"}, {"files": "*.docx"}]})
    assert "is 10." in listed and "plans/plan-0027.txt" in listed and "plans/old.docx (not read)" in listed
    assert "Dogs travel free." in answer(source, {"read": "my notes.md"})
    assert "no file that could be read" in answer(source, {"read": "../home"})


@pytest.mark.parametrize("query", ["Plan 17", "what does plan17 say", "plan-0017.txt"])
def test_a_search_that_names_a_file_shows_it_first(folder, query):
    others = {f"review-{n}.md": "What does plan 17 say? Plan 17 says so, as plan-0017.txt shows." for n in range(30)}
    model, _ = run(folder({**proposals(30), **others}), queries=[query])
    assert re.search(r"\[S1\] .*plan-0017", model.prompts("subagent")[0])


def test_files_with_one_title_are_told_apart_by_their_paths(folder):
    model, _ = run(folder({f"{name}/report.md": f"# Document\n\nThe {name} ferry." for name in ("north", "south")}))
    assert "Document (north/report.md)" in model.prompts("subagent")[0]


def test_one_file_is_a_source_without_its_neighbours(folder, tmp_path):
    folder({"ferry.md": "The ferry is red.", "secret.md": "The ferry is secret."})
    source = Folder(tmp_path / "docs" / "ferry.md", home=tmp_path / "home")
    model, result = run(source, {"read": "secret.md", "find": "ferry"})
    assert [source["url"].partition("#")[0] for source in result["sources"]] == [source.path.as_uri()]
    assert "is secret" not in model.prompts("subagent")[-1]


def test_the_lead_and_the_user_are_told_what_was_not_read(folder):
    model, result = run(folder({"ferry.md": "The ferry is red.", "fares.docx": "not a zip"}))
    told = story.tag("sources", model.prompts("lead")[0])
    assert "1 in all: fares.docx" in told and "find every file" in told
    assert result["gaps"][0].startswith("Not read: fares.docx")


def test_what_is_missing_is_still_said_at_the_tool_cap():
    model, result = run(web("The ferry manual."), {"findings": "A manual. [P1]", "missing": "fares"}, max_tool_calls=1)
    assert ["limit on tool calls" in result["gaps"][0], result["gaps"][1].endswith("fares")] == [True, True]
    assert "fares" in story.tag("findings", model.prompts("lead")[1])
