import pytest

from fanfold.nodes.chat.background.guards import Duplicate, check_duplicates, may_start, overlap


def verdict(question, earlier, status="done", insist=False):
    try:
        check_duplicates(question, [{"question": earlier, "status": status}], 0.5, insist=insist)
    except Duplicate as duplicate:
        return "exact" if duplicate.exact else "near"
    return "new"


@pytest.mark.parametrize(
    ("earlier", "question", "expected"),
    [
        ("Population of Spain in 2020", " population of  SPAIN in ２０２０?", "exact"),
        ("population of Spain in 2020", "What was Spain's total population in 2020?", "near"),
        ("latest advances in solid state batteries", "recent advances in solid-state batteries", "near"),
        ("solar panel efficiency improvements", "solar panel efficiency gains", "near"),
        ("effects of caffeine on sleep quality", "Impact of caffeine on sleep quality", "near"),
        ("2020年西班牙的人口是多少", "请调查西班牙2020年的人口", "near"),
        ("東京の人口について調べて", "東京の人口はどのくらいですか", "near"),
        ("population of Spain in 2020", "population of France in 2020", "new"),
        ("population of spain in 2020", "population of france in 2020", "new"),
        ("Spain population in 2020", "France population in 2020", "new"),
        ("population of Spain in 2020", "population of Spain in 2021", "new"),
        ("population of Spain in 2020", "population of Spain", "new"),
        ("What is the population of Spain?", "What is the climate of Spain?", "new"),
        ("Side effects of ibuprofen in children", "Side effects of paracetamol in children", "new"),
        ("Malaria death rates by region", "WHO malaria death rates by region", "new"),
        ("Memory safety features in C++", "Memory safety features in C#", "new"),
        ("Release notes of Python 3.11", "Release notes of Python 31.1", "new"),
        ("Night trains from Paris to Rome", "Night trains from Rome to Paris", "new"),
        ("Countries that use the euro", "Countries that do not use the euro", "new"),
        ("2020年德国的人口是多少", "2020年法国的人口是多少", "new"),
        ("東京都の人口と面積", "京都の人口と面積", "new"),
        ("Население Испании в 2020 году", "Население Франции в 2020 году", "new"),
        ("2020년 스페인 인구 통계", "2020년 프랑스 인구 통계", "new"),
    ],
)
def test_duplicates(earlier, question, expected):
    assert verdict(question, earlier) == expected


def test_the_threshold_is_one_half_inclusive():
    earlier, at, below = "ferry winter timetable", "ferry winter fares", "ferry winter ticket fares"
    assert (overlap(at, earlier), verdict(at, earlier)) == (0.5, "near")
    assert (overlap(below, earlier), verdict(below, earlier)) == (0.4, "new")


@pytest.mark.parametrize(
    ("status", "insist", "expected"),
    [("failed", False, "new"), ("cancelled", False, "new"), ("done", True, "new"), ("running", True, "exact")],
)
def test_what_may_be_asked_again(status, insist, expected):
    assert verdict("Ferry fares", "Ferry fares", status, insist) == expected


@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        ("a:running b:waiting a:waiting a:waiting", [2]),
        ("a:done b:waiting a:waiting", [2]),
        ("a:done b:running a:waiting", []),
        ("a:failed b:waiting c:waiting", [1]),
    ],
)
def test_which_waiting_tasks_may_start(tasks, expected):
    pairs = enumerate(task.split(":") for task in tasks.split())
    listed = [{"id": place, "topic": topic, "status": status} for place, (topic, status) in pairs]
    assert [task["id"] for task in may_start(listed, 2)] == expected
