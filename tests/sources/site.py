"""A web site and a SearXNG instance on loopback, and a short way to run research on them."""

import json
from urllib.parse import parse_qsl, urlsplit

from fanfold.graphs import create_research_graph
from tests.support import story
from tests.support.provider import Provider, Raw


class Site(Provider):
    """`url` and `alias` reach the same server, and count as two domains."""

    def __init__(self):
        super().__init__()
        self.routes = {}
        self.port = urlsplit(self.url).port
        self.alias = f"http://localhost:{self.port}"

    def serve(self, path, body, status=200, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.routes[path] = lambda _: Raw(status, body, headers)
        return self.url + path

    def page(self, path, body, title="A page"):
        return self.serve(path, f"<title>{title}</title><body>{body}", content_type="text/html; charset=utf-8")

    def redirect(self, path, target):
        return self.serve(path, "", 302, location=target)

    def searxng(self, results, formats=("html", "json"), unresponsive=()):
        """As https://docs.searxng.org/dev/search_api describes it. Returns the parameters of each search."""
        searches = []

        def search(request):
            parameters = dict(parse_qsl(urlsplit(request.path).query))
            if parameters.get("format", "html") not in formats:
                return Raw(403, "Forbidden")
            if not parameters.get("q") or parameters.get("time_range") not in (None, "day", "month", "year"):
                return Raw(400, {"error": "No query"})
            searches.append(parameters)
            return {"query": parameters["q"], "results": results, "answers": [], "unresponsive_engines": unresponsive}

        self.routes["/search"] = search
        return searches


def one_round(*topics):
    return lambda prompt: story.report_all(prompt) if "Researched:" in prompt else story.plan(*topics)


def calling(tool, **arguments):
    """A subagent that calls the tool once, and then states the passage that it likes best."""
    call = {"call": [{"tool": tool, "arguments": arguments}]}
    return lambda prompt: story.state_passages(prompt) if f"\n{tool}: {{" in prompt else call


def research(sources, context=None, *, question=story.QUESTION, topics=("ferry",), subagent=None, **factory):
    """The output, and all that the model was shown."""
    model = story.model(lead=one_round(*topics), subagent=subagent or story.state_passages)
    output = create_research_graph(model, sources=sources, **factory).invoke({"question": question}, context=context)
    return output, "\n".join(call.prompt for call in model.calls)


def play(provider, subagent=story.state_passages):
    """Has the provider's model research the ferry for one round."""
    roles = {"lead": one_round("ferry"), "subagent": subagent, "citation": story.approve_all}

    def chat(request):
        reply = roles[story.role_of(request.prompt)](request.prompt)
        return reply if isinstance(reply, str) else json.dumps(reply)

    provider.chat = chat


def cited(output):
    return [source["url"] for source in output["sources"]]
