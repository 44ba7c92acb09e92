"""`fanfold verify`, on pages served from loopback and on files."""

import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.cli.main import main
from fanfold.graphs import create_research_graph, create_verify_graph
from fanfold.nodes.verify.addresses import LocalFiles
from fanfold.runtime.errors import UsageError
from fanfold.runtime.settings import Operator
from fanfold.testing import ScriptedModel
from fanfold.tools import Folder
from tests.documents.printing import PICTURE, at, pdf
from tests.support import story
from tests.support.provider import Provider, Raw
from tests.support.story import FACTS, approve_all, tag

FERRY, MILL, BRIDGE = FACTS["ferry"], FACTS["mill"], FACTS["bridge"]


@pytest.fixture
def site(monkeypatch):
    with Provider() as server:
        for topic, fact in FACTS.items():
            page = f"<title>{topic}</title><p>Welcome to the island.</p><p>{fact}</p>"
            server.routes[f"/{topic}"] = lambda _, page=page: Raw(200, page, {"content-type": "text/html"})
        monkeypatch.setenv("FANFOLD_ALLOW_HOSTS", "127.0.0.1")
        yield server


@pytest.fixture
def docs(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    for topic in ("ferry", "mill"):
        (folder / f"{topic}.md").write_text(f"# {topic}\n\n{FACTS[topic]}\n")
    return folder


@pytest.fixture
def command(tmp_path, capsys):
    def run(report, *flags):
        (path := tmp_path / "report.md").write_bytes(report.encode() if isinstance(report, str) else report)
        return main(["verify", str(path), *map(str, flags)]), *capsys.readouterr()

    return run


def verify(report, reply=None, **context):
    model = reply and ScriptedModel(citation=reply)
    return create_verify_graph(model).invoke({"report": report}, context=context)


def verdicts(result):
    return [claim["verdict"] for claim in result["claims"]]


@pytest.mark.parametrize(
    "report",
    [
        "{claim} [1]\n\n## Sources\n\n[1] Ferry: {url}/ferry",
        "{claim} [1, 2]\n\n## References\n\n1. {url}/mill\n2. [Ferry]({url}/ferry)",
        "{claim} [1-3]\n\n[1]: {url}/mill\n[2]: {url}/ferry\n[3]: {url}/bridge",
        "{claim}[^1]\n\n[^1]: Ferry, <{url}/ferry>",
        "{claim}【1】\n\n## 参考文献\n\n【1】{url}/ferry",
        "{claim} ([Ferry]({url}/ferry))",
    ],
)
def test_every_style_of_citation_leads_to_a_verdict_and_a_quote(site, report):
    result = verify(written := report.format(claim=FERRY, url=site.url))
    (claim,) = result["claims"]
    assert (claim["text"], claim["verdict"], claim["quotes"][0]) == (FERRY, "matched", FERRY)
    assert f"{site.url}/ferry" in claim["urls"]
    assert (result["report"], result["status"], result["score"]) == (written, "complete", 100)


def test_an_unreachable_source_is_told_from_an_unsupporting_one(site):
    report = (
        f"{FERRY} [1]\n\n{FERRY.replace('310', '999')} [1]\n\n{MILL} [2]\n\n{MILL} [1][2]\n\n{FERRY} [1][2]\n\n"
        f"{BRIDGE} [7]\n\n{BRIDGE}\n\n## Sources\n\n[1] {site.url}/ferry\n[2] {site.url}/gone\n"
    )
    result = verify(report)
    assert verdicts(result) == [
        "matched",
        "weak",
        "unreachable",
        "unreachable",
        "matched",
        "unsourced",
        "unsourced",
    ]
    assert [claim["line"] for claim in result["claims"]] == [1, 3, 5, 7, 9, 11, 13]
    reasons = [" ".join(claim["reasons"]) for claim in result["claims"]]
    assert ("999" in reasons[1], "404" in reasons[2], "[7]" in reasons[5]) == (True, True, True)
    assert result["status"] == "incomplete"
    assert [result["report"][claim["start"] : claim["end"]] for claim in result["claims"]][
        2
    ] == f"{MILL} [2] [unreachable]"
    assert verify(result["report"])["report"] == result["report"]


@pytest.mark.parametrize("reply", [None, approve_all])
def test_a_claim_that_holds_names_its_marks_that_show_nothing(site, reply):
    result = verify(f"{FERRY} [1][2][7]\n\n[1]: {site.url}/ferry\n[2]: {site.url}/mill", reply)
    (claim,) = result["claims"]
    assert claim["urls"] == [f"{site.url}/ferry"]
    assert [reason[:3] for reason in claim["reasons"]] == ["[2]", "[7]"]
    assert claim["reasons"][1] in result["gaps"]


def test_the_judge_holds_a_remark_that_code_cannot_read_to_its_note(site):
    result = verify(f"{MILL}[^1]\n\n[^1]: Ferries carry passengers. {site.url}/ferry", {"supported": [2]})
    assert (verdicts(result)[1], result["claims"][1]["urls"]) == ("supported", [f"{site.url}/ferry"])


def test_gaps_that_were_left_out_are_owned_up_to(site):
    result = verify(f"{FERRY} [1]\n\n## Gaps\n\n- It sank.\n\n## Sources\n\n1. {site.url}/ferry")
    assert "was not checked" in result["gaps"][-1]


def test_one_citation_covers_the_sentences_before_it_that_its_source_speaks_of(site):
    result = verify(f"Dragons nest on cliffs. The ferry carries passengers. {FERRY} [1]\n\n[1]: {site.url}/ferry")
    assert verdicts(result) == ["unsourced", "matched", "matched"]
    assert result["claims"][0]["urls"] == []


def test_with_no_model_nothing_is_said_to_hold(command, docs):
    (docs / "news.md").write_text("The council approved the plan for the new harbour in May.")
    claim = "The council rejected the plan for the new harbour in May. [a](news.md)"
    _, out, errors = command(claim, "--docs", docs, "--offline")
    assert "100% of the claims match in wording" in out + errors
    assert " hold" not in out + errors


TEASER = "<p>The ferry is the pride of the island, and passengers love each crossing.</p>"
PAYWALL = '<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>'
NOTICE = "<p>Wir und unsere Partner speichern Cookies auf Ihrem Gerät.</p>"


@pytest.mark.parametrize(
    ("page", "reply", "verdict"),
    [
        (PAYWALL + TEASER * 60, {"unsourced": [1]}, "unreachable"),
        (PAYWALL + f"<p>{FERRY}</p>", {"supported": [1]}, "supported"),
        (TEASER + "<form><input type=PASSWORD></form>", {"weak": {"1": "No figure"}}, "unreachable"),
        (Raw(302, "", {"location": "/consent?continue=%2Fnews%2Fferry"}), {"unsourced": [1]}, "unreachable"),
        (Raw(302, "", {"location": "/consent"}), {"unreachable": [1]}, "unreachable"),
        ("<p>Subscribe to read on.</p>", None, "unreachable"),
        ("<p>Dragons nest here.</p>", {"unsourced": [1]}, "unsourced"),
        (TEASER, None, "weak"),
    ],
    ids=["declared", "declared but shown", "login", "sent to a gate", "seen by the model", "blank", "open", "silent"],
)
def test_a_wall_is_not_taken_for_the_cited_page(site, page, reply, verdict):
    html = {"content-type": "text/html"}
    site.routes["/news/ferry"] = lambda _: page if isinstance(page, Raw) else Raw(200, page, html)
    site.routes["/consent"] = lambda _: Raw(200, NOTICE * 60, html)
    result = verify(f"{FERRY} [a]({site.url}/news/ferry)", reply)
    assert verdicts(result) == [verdict]
    is_unread = verdict == "unreachable"
    assert (bool(result["sources"][0]["problem"]), result["score"] is None) == (is_unread, is_unread)


def test_spellings_of_one_address_are_fetched_once(site):
    verify(f"{FERRY} [a]({site.url}/ferry)\n\n{FERRY} [b]({site.url}/ferry/?utm_source=x#top)")
    assert len(site.requests) == 1


def test_a_host_that_is_not_public_is_not_fetched_unless_allowed(site, monkeypatch):
    monkeypatch.delenv("FANFOLD_ALLOW_HOSTS")
    result = verify(f"{FERRY} [a]({site.url}/ferry)")
    assert (verdicts(result), site.requests) == (["unreachable"], [])
    assert "FANFOLD_ALLOW_HOSTS" in result["gaps"][0]


def test_a_model_sees_only_the_passages_that_matter_and_finds_the_deep_one(site):
    filler = "".join(f"<p>Chapter {n} tells of weather and tides, at very great length indeed.</p>" for n in range(900))
    site.routes["/long"] = lambda _: Raw(200, f"{filler}<p>{MILL}</p>{filler}", {"content-type": "text/html"})
    model = ScriptedModel(citation=approve_all)
    result = create_verify_graph(model).invoke({"report": f"Barley was milled up to 1954 ([x]({site.url}/long))."})
    (prompt,) = model.prompts("citation")
    assert MILL in tag("findings", prompt)
    assert len(prompt) < 5000
    assert (verdicts(result), result["claims"][0]["quotes"]) == (["supported"], [MILL])


@pytest.mark.parametrize(
    ("reply", "verdict", "reason", "pages"),
    [
        ({"unsourced": [1]}, "unsourced", "was read", 1),
        ({"supported": [1], "cite": {"1": [2]}}, "weak", "another source", 1),
        ({"supported": [1], "disputed": {"1": [2]}}, "weak", "disagree", 2),
    ],
)
def test_a_claim_is_held_to_what_it_cites(site, reply, verdict, reason, pages):
    claim = verify(f"{FERRY} [a]({site.url}/ferry)\n\n{MILL} [b]({site.url}/mill)", reply)["claims"][0]
    assert (claim["verdict"], len(claim["urls"])) == (verdict, pages)
    assert reason in claim["reasons"][0]


def test_a_model_cannot_approve_what_was_not_read_or_not_cited(site):
    report = f"{FERRY} [a]({site.url}/ferry)\n\n{MILL} [b]({site.url}/gone)\n\n{FERRY}"
    assert verdicts(verify(report, approve_all)) == ["supported", "unreachable", "unsourced"]


def test_when_the_model_fails_code_decides_and_says_so(site):
    result = verify(f"{FERRY} [a]({site.url}/ferry)", RuntimeError("down"))
    assert (verdicts(result), result["status"]) == (["matched"], "incomplete")
    assert "by code alone" in result["gaps"][0]


def test_too_many_sources_are_refused_before_any_is_read(site):
    with pytest.raises(UsageError, match="max-sources"):
        verify(f"{FERRY} [a]({site.url}/ferry) [b]({site.url}/mill)", max_sources=1)
    assert site.requests == []


def test_each_message_on_a_thread_is_a_new_report(site):
    graph, thread = create_verify_graph(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    for topic in ("ferry", "mill"):
        result = graph.invoke({"messages": [("user", f"{FACTS[topic]} [a]({site.url}/{topic})")]}, thread)
        assert [claim["quotes"] for claim in result["claims"]] == [[FACTS[topic]]]


@pytest.mark.parametrize("entry", ["[1]: docs/ferry.md", "[1] Ferry: ferry.md", "1. [F]({uri}#top)", "[1] {uri}"])
def test_files_are_read_from_inside_docs(command, docs, entry):
    report = f"{FERRY} [1]\n\n## Sources\n\n{entry.format(uri=(docs / 'ferry.md').as_uri())}"
    assert verdicts(json.loads(command(report, "--docs", docs, "--offline", "--json")[1])) == ["matched"]
    assert verdicts(json.loads(command(report, "--json")[1])) == ["unreachable"]


@pytest.mark.parametrize("link", ["secret.md", "docs/../secret.md", "{uri}", "docs/link.md", "docs/.hidden.md", "%00"])
def test_no_file_outside_docs_is_read(command, docs, tmp_path, link):
    for secret in (docs / ".hidden.md", tmp_path / "secret.md"):
        secret.write_text("The vault code is 4711.")
    (docs / "link.md").symlink_to(secret)
    _, out, _ = command(f"The vault code is 1 ([x]({link.format(uri=secret.as_uri())})).", "--docs", docs, "--json")
    assert verdicts(json.loads(out)) == ["unreachable"]
    assert "4711" not in out


def test_what_could_not_be_read_in_a_source_is_named(command, docs):
    (docs / "ferry.pdf").write_bytes(pdf(PICTURE.replace("600 0 0 780", "400 0 0 300") + at(50, 700, FERRY)))
    _, out, errors = command(f"{FERRY} [a](ferry.pdf)", "--docs", docs, "--offline")
    assert "ferry.pdf: pictures, which may hold text: 1" in out + errors


def test_offline_sends_nothing_anywhere_unless_a_model_is_named(command, site, docs, provider):
    report = f"{MILL} [a]({site.url}/mill)\n\n{FERRY} [b](ferry.md)"
    code, out, _ = command(report, "--offline", "--docs", docs)
    assert (code, site.requests, provider.requests) == (0, [], [])
    assert f"line 1: unreachable: {MILL}" in out
    assert "100% of the claims that could be checked match in wording" in out
    command(report, "--offline", "--docs", docs, "--model", "local")
    assert (site.requests, len(provider.prompts)) == ([], 1)


def test_a_configured_model_is_used_and_the_run_is_kept(command, site, provider, capsys):
    first = json.loads(command(f"The boat has room for 310 passengers. [a]({site.url}/ferry)", "--json")[1])
    assert (verdicts(first), first["usage"]["calls"]) == (["supported"], 1)
    assert json.loads(command(f"{FERRY} [a]({site.url}/ferry)", "--json", "--no-model")[1])["usage"]["calls"] == 0
    assert main(["resume", first["run_id"], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["claims"] == first["claims"]
    assert main(["show", first["run_id"]]) == 0
    assert len(provider.prompts) == 1


@pytest.mark.parametrize(("least", "code"), [("50", 0), ("51", 1), ("0.9", 1), ("0.9%", 0)])
def test_fail_under(command, docs, least, code):
    assert command(f"{FERRY} [a](ferry.md)\n\n{MILL}", "--docs", docs, "--fail-under", least)[0] == code


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_report_as_windows_saves_it(command, docs, encoding):
    report = f"# Café “notes”\r\n\r\n\x1b[32m{FERRY}\x1b[0m [1]\r\n\r\n[1]: ferry.md\r\n".encode(encoding)
    (claim,) = json.loads(command(report, "--docs", docs, "--json")[1])["claims"]
    assert (claim["verdict"], claim["line"]) == ("matched", 3)


@pytest.mark.parametrize(
    ("report", "flags", "message"),
    [
        (" \n", [], "is empty"),
        (bytes(range(256)) * 9, [], "not text"),
        ("word " * 500_000, [], "over the limit"),
        (FERRY, ["--docs", "nowhere"], "no folder"),
        (FERRY, ["-o", "report.md"], "would overwrite"),
        (FERRY, ["--model", "any"], "No model is configured"),
    ],
    ids=range(6),
)
def test_a_wrong_call_gets_one_line(command, tmp_path, monkeypatch, report, flags, message):
    monkeypatch.chdir(tmp_path)
    code, out, err = command(report, *flags)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize("language", ["English", "Polish", "Japanese"])
def test_our_own_report_holds_up(docs, language):
    model = story.model(lead=[story.plan("ferry", "mill", "dragons"), story.done(f"{FERRY} [F1] {MILL} [F2]")])
    research = create_research_graph(model, sources=[Folder(docs)], settings={"language": language, "max_rounds": 1})
    written = research.invoke({"question": story.QUESTION})
    assert written["gaps"]
    result = create_verify_graph(operator=Operator.load(docs=[docs])).invoke({"report": written["report"]})
    assert verdicts(result) == ["matched", "matched"]


@pytest.mark.parametrize("name", ["Fares - May.md", "May.md"])
def test_the_folder_settles_where_a_name_starts(tmp_path, name):
    (tmp_path / name).touch()
    assert LocalFiles([tmp_path], None).find("Fares - May.md") == (tmp_path / name).as_uri()


def test_with_no_source_read_there_is_no_score_and_a_threshold_fails(command, site):
    code, out, err = command(f"{FERRY} [a]({site.url}/ferry)\n\nDragons nest here.", "--offline", "--fail-under", 1)
    assert (code, "%" in out) == (1, False)
    assert "no claim could be checked" in err


def test_a_source_that_does_not_exist_counts_against_a_threshold(command, docs):
    report = f"{FERRY} [a](ferry.md)\n\n{MILL} [b](invented.md)"
    code, _, err = command(report, "--offline", "--docs", docs, "--fail-under", 90)
    assert code == 1
    assert "not read: 1" in err


def test_a_threshold_with_no_model_says_what_it_does_not_show(command, docs):
    code, out, _ = command(f"{FERRY} [a](ferry.md)", "--offline", "--docs", docs, "--fail-under", 100)
    assert code == 0
    assert "1 matched" in out
    assert "No model judged" in out


@pytest.mark.parametrize(
    "reply",
    [{"contradicted": {"1": "it is 310"}, "fix": {"1": FERRY}}, {"unsourced": [1], "disputed": {"1": [1]}}],
)
def test_a_contradicted_claim_shows_the_passage_and_keeps_its_words(site, reply):
    result = verify(written := f"The ferry carries 99 passengers. [a]({site.url}/ferry)", reply)
    assert (verdicts(result), result["claims"][0]["quotes"][0]) == (["contradicted"], FERRY)
    assert result["report"].startswith(f"{written} [contradicted: ")
