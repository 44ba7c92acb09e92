"""Pages that need JavaScript, in real Chromium. Every address here is a loopback server of the test's own."""

import socket

import pytest

from fanfold.runtime.errors import CallFailed, UsageError
from fanfold.runtime.settings import Operator
from fanfold.tools import Scope
from fanfold.tools.web import addresses, browser
from fanfold.tools.web.pages import read_page
from tests.sources.site import cited, research
from tests.support.story import FACTS

pytestmark = pytest.mark.services

# Enough text that the reader does not wait for more.
SHOW = "const show = text => document.body.append(text + ' '); show('Welcome aboard. '.repeat(20));"


def scripted(site, script, html=""):
    return site.page("/app", f"{html}<script>{SHOW}{script}</script>")


def fetches(*urls):
    return "".join(f"fetch('{url}').then(r => r.text()).then(show, () => show('refused'));" for url in urls)


def test_research_cites_text_that_a_script_fetched(site):
    site.routes["/api"] = lambda request: {"fact": FACTS[request.body["topic"]]}
    post = "{method: 'POST', body: JSON.stringify({topic: 'ferry'})}"
    script = f"fetch('api', {post}).then(r => r.json()).then(j => document.body.append(j.fact))"
    site.serve("/app.js", script, content_type="text/javascript")
    url = site.page("/app", "<script src=app.js></script>")
    assert research([], {"urls": [url]})[0]["status"] == "no_evidence"
    output, _ = research([], {"urls": [url]}, operator=Operator.load(browser=True))
    assert (cited(output), output["claims"][0]["quotes"]) == ([url], [FACTS["ferry"]])


async def test_every_request_obeys_the_address_rule_and_the_scope(site, intranet):
    site.serve("/bad", "POISON")
    blocked, private = f"{site.alias}/bad", f"{intranet.url}/"
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        datagrams.setblocking(False)
        script = fetches(site.serve("/ok", "Fine."), blocked, private)
        script += fetches(site.redirect("/a", blocked), site.redirect("/b", private))
        script += f"""
            new WebSocket('ws://127.0.0.1:{intranet.port}/'); new EventSource('{private}'); window.open('{private}');
            navigator.sendBeacon('{private}'); new Worker(URL.createObjectURL(new Blob(["fetch('{private}')"])));
            new SharedWorker(URL.createObjectURL(new Blob(["fetch('{private}')"])));
            const urls = 'stun:127.0.0.1:{datagrams.getsockname()[1]}';
            const peer = new RTCPeerConnection({{iceServers: [{{urls}}]}});
            peer.createDataChannel('a'); peer.setLocalDescription().then(() => show('offered'));"""
        html = f"<iframe src={private}></iframe><img src={private}><link rel=prefetch href={private}>"
        url = scripted(site, script, f"{html}<script src={blocked}></script>")
        page = await read_page(url, Operator.load(browser=True), Scope(blocked_domains=["localhost"]))
        with pytest.raises(BlockingIOError):
            datagrams.recv(1)
    assert sorted(page.text.split()[40:]) == ["Fine.", "offered", *["refused"] * 4]
    assert (intranet.requests, site.sent_to("/bad")) == ([], [])


async def test_a_script_cannot_move_the_page_to_a_private_address(site, intranet):
    with pytest.raises(CallFailed, match="not a public address"):
        await read_page(scripted(site, f"location = '{intranet.url}'"), Operator.load(browser=True))
    assert intranet.requests == []


async def test_a_public_page_cannot_read_a_host_that_the_operator_allowed(site, intranet, monkeypatch):
    verdicts = iter([True])  # Only the page itself passes for public.
    monkeypatch.setattr(addresses, "is_public", lambda _: next(verdicts, False))
    operator = Operator.load(browser=True, allow_hosts=[f"127.0.0.1:{intranet.port}"])
    page = await read_page(scripted(site, fetches(intranet.url)), operator)
    assert page.text.endswith("refused")
    assert intranet.requests == []


async def test_a_request_that_never_ends_does_not_cost_the_page(site, monkeypatch, caplog):
    monkeypatch.setattr(browser, "_QUIET_NETWORK_MS", 1500)
    site.routes["/poll"] = lambda _: site.stall()
    page = await read_page(scripted(site, fetches("/poll")), Operator.load(browser=True))
    assert page.text.startswith("Welcome aboard.")
    assert caplog.records == []


async def test_a_page_that_never_stops_is_given_up(site, monkeypatch):
    monkeypatch.setattr(browser, "_MOST_SECONDS", 2)
    with pytest.raises(CallFailed, match="took over 2 s in the browser"):
        await read_page(scripted(site, "for (;;);"), Operator.load(browser=True))


async def test_chromium_is_needed_only_for_a_scripted_page(site, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (await read_page(site.page("/plain", "Plain."), Operator.load(browser=True))).text == "Plain."
    with pytest.raises(UsageError, match="needs Chromium or Chrome on PATH"):
        await read_page(scripted(site, ""), Operator.load(browser=True))
