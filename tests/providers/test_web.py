"""Tavily, sites and proxies, each behaving as its documentation says."""

import select
import socket
import ssl
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
import trustme
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_research_graph
from fanfold.runtime.errors import CallFailed, FatalError
from fanfold.runtime.settings import Operator
from fanfold.tools import SearXNG
from fanfold.tools.web import download
from fanfold.tools.web.pages import read_page
from tests.faults import scenes
from tests.sources.site import Site, research
from tests.support.provider import Raw
from tests.support.story import FACTS, QUESTION


def test_tavily_is_asked_for_dates_so_that_since_holds(provider):
    def search(request):
        pages = [("old", "The ferry is STEAM driven.", "2001"), ("new", FACTS["ferry"], "2025")]
        return {
            "results": [
                {"url": f"https://{name}.example", "title": "Ferry", "raw_content": text}
                | (
                    {"published_date": f"03 Mar {year} 10:00:00 GMT"}
                    if "include_published_date" in request.body
                    else {}
                )
                for name, text, year in pages
            ]
        }

    provider.search = search
    scenes.play(provider)
    scenes.assert_answered(scenes.research(since="2020-01-01"))
    shown = "".join(provider.prompts)
    assert ("STEAM" in shown, "2025-03-03" in shown) == (False, True)


def keyless_limit(seconds):
    return Raw(429, {"error": {"code": "limit", "message": "Limit reached.", "retry_after_seconds": seconds}})


@pytest.mark.parametrize("refusal", [keyless_limit(7200), Raw(429, {"detail": "Slow down"}, {"retry-after": "7200"})])
def test_a_search_limit_that_lasts_hours_stops_the_run_and_it_resumes(provider, monkeypatch, refusal):
    monkeypatch.delenv("TAVILY_API_KEY")
    monkeypatch.setenv("FANFOLD_WEB", "tavily")
    scenes.play(provider)
    replies, search = [refusal, keyless_limit(0)], provider.search
    provider.search = lambda request: replies.pop(0) if replies else search(request)
    graph = create_research_graph(checkpointer=InMemorySaver())
    with pytest.raises(FatalError, match="Tavily takes no more calls for 120 minutes"):
        graph.invoke({"question": QUESTION}, scenes.THREAD)
    scenes.assert_answered(graph.invoke(None, scenes.THREAD))


async def test_a_site_that_wants_a_contact_is_given_the_operators(site):
    site.routes["/page"] = lambda request: (
        Raw(200, "Welcome.", {"content-type": "text/plain"}) if "@" in request.headers["user-agent"] else Raw(403)
    )
    with pytest.raises(CallFailed, match="FANFOLD_USER_AGENT"):
        await read_page(f"{site.url}/page", Operator.load())
    page = await read_page(f"{site.url}/page", Operator.load(user_agent="OurBot/1.0 (bot@example.org)"))
    assert page.text == "Welcome."


async def test_a_redirect_carries_its_cookie_to_its_own_site_only(site):
    elsewhere = site.page("/elsewhere", "Welcome.").replace(site.url, site.alias)
    site.routes["/page"] = lambda request: Raw(
        302,
        "",
        {"location": elsewhere if request.headers.get("cookie") == "seen=1" else "/page", "set-cookie": "seen=1"},
    )
    assert (await read_page(f"{site.url}/page", Operator.load())).text == "Welcome."
    assert "cookie" not in site.requests[-1].headers


@pytest.mark.parametrize("obeys", [True, False])
def test_robots_txt_binds_search_results_and_their_redirects_but_not_the_users_pages(site, monkeypatch, obeys):
    if not obeys:
        monkeypatch.setenv("FANFOLD_OBEY_ROBOTS", "false")
    site.serve("/robots.txt", "User-agent: fanfold\nDisallow: /*/private\n")
    closed, given, _ = (site.page(f"/{name}/private", FACTS["ferry"]) for name in ("found", "given", "moved"))
    found = [closed, site.page("/open", FACTS["ferry"]), site.redirect("/go", "/moved/private")]
    site.searxng([{"url": url, "title": "Ferry", "content": "A ferry."} for url in found])
    research([SearXNG(site.url)], {"urls": [given]})
    paths = [request.path for request in site.requests]
    assert {"/open", "/given/private"} <= set(paths)
    assert ("/found/private" in paths, "/moved/private" in paths) == (not obeys, not obeys)
    assert paths.count("/robots.txt") == int(obeys)


@pytest.fixture
def secure_site(monkeypatch):
    """https://localhost, and the same under a name that only the proxy knows."""
    authority, look_up = trustme.CA(), socket.getaddrinfo
    serving, trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("localhost", "far.test").configure_cert(serving)
    authority.configure_trust(trusting)

    def only_loopback(host, *rest, **options):
        if host in ("far.test", b"far.test"):
            raise socket.gaierror
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setattr(download, "tls", lambda: trusting)
    site = Site()
    site._server.socket = serving.wrap_socket(site._server.socket, server_side=True)
    site.page("/", "Welcome.")
    with site:
        yield site


@pytest.fixture
def tunnels(secure_site, monkeypatch):
    """What a proxy was asked to connect to. It connects every tunnel to the secure site."""
    asked = []

    class Tunnel(StreamRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline().split()[1].decode())
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(("127.0.0.1", secure_site.port)) as far:
                other = {far: self.connection, self.connection: far}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.server_address[1]}")
        yield asked
        proxy.shutdown()


async def test_https_works_through_a_proxy_and_no_proxy_takes_names(secure_site, tunnels, monkeypatch):
    url, operator = f"https://localhost:{secure_site.port}/", Operator.load(allow_hosts="localhost")
    with pytest.raises(CallFailed, match="not a public address"):
        await read_page(url, Operator.load(trust_proxy=True))
    assert (await read_page(url, operator)).text == "Welcome."
    monkeypatch.setenv("no_proxy", "localhost")
    assert (await read_page(url, operator)).text == "Welcome."
    assert tunnels == [f"localhost:{secure_site.port}"]


async def test_a_name_that_only_the_proxy_can_look_up_needs_the_operators_word(tunnels):
    with pytest.raises(CallFailed, match="FANFOLD_TRUST_PROXY"):
        await read_page("https://far.test/", Operator.load())
    assert (await read_page("https://far.test/", Operator.load(trust_proxy=True))).text == "Welcome."
    assert tunnels == ["far.test:443"]
