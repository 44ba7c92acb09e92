"""A long report with tables and a claim of every verdict, as the citation step hands it on."""

import re

from fanfold.evidence.citing import reference_list

QUESTION = "We run the island's ferries and must decide on the fleet by spring. " * 8
_LOG = "\n\n".join(f"In week {week} the crew painted the rails and checked the winches." for week in range(1, 15))
FLEET = """| Boat | Seats | Built | Yard | Fuel |
|---|---|---|---|---|
| Tern | 310 | 1987 | Bergen | diesel |
| Skua | 40 | 2011 | Hull | battery |"""
CODE = "```\nferryctl depart --quay north\nferryctl log --all\n```"
PAGES = {
    "ferry": f"{_LOG}\n\nThe **ferry** carries `310` passengers on [each crossing](https://x.example/).\n\n{_LOG}",
    "quay": "The quay is of granite. The quay opened in 1954. It has two ramps.",
    "fleet": FLEET,
    "manual": f"Give the order from the bridge.\n\n{CODE}",
}
FERRY = ("ferry", "The **ferry** carries `310` passengers on [each crossing](https://x.example/).")
QUAY = ("quay", "The quay opened in 1954.")
TERN = ("fleet", FLEET.splitlines()[2])

# Each is a claim's Markdown, its verdict, its reason, and what it cites.
CLAIMS = {
    "seats": ("The ferry carries 310 passengers.", "supported", "", [FERRY]),
    "both": ("The ferry of 310 passengers uses a quay from 1954.", "supported", "", [FERRY, QUAY]),
    "sum": ("Together the boats seat 350.", "derived", "350 = 310 + 40", [TERN]),
    "advice": ("Order the new boat early.", "advice", "", []),
    "weak": ("Copy the `crossing` values to 15.", "weak", "the source gives no such values [sic]", [FERRY]),
    "wrong": ("The quay opened in 1960.", "contradicted", "the source says 1954", [QUAY]),
    "none": ("Dragons nest under the ramp.", "unsourced", "", []),
    "cell": ("310", "matched", "", [TERN]),
    "yard": ("Built at the old yard in Bergen, and refitted there twice", "weak", "no refit is named", [TERN]),
    "heading": ("The quay is from 1954", "supported", "", [QUAY]),
    "code": ("```\nferryctl depart --quay north\n```", "supported", "", [("manual", "ferryctl depart --quay north")]),
}
_TABLE = """| Boat | Seats | History | Classification | Responsibility | Recommendation |
|---|--:|---|---|---|---|
| Tern | {cell} | {yard} | Passenger | Harbourmaster | Replace |"""
_SECTION = "## Route {number}\n\n{seats} {advice} {both} {sum}\n\n- {weak}\n- {seats} {wrong}\n\n" + _TABLE
TEMPLATE = "\n\n".join(
    [
        "# The island's ferries",
        "{seats} {none}",
        *(_SECTION.replace("{number}", str(number)) for number in range(1, 7)),
        "## {heading}",
        "{code}",
    ]
)


def long_report(address="https://island.example/{}".format, template=TEMPLATE):
    sources = [{"url": address(name), "title": name.title(), "retrieved": "2026-05-01"} for name in PAGES]
    report, claims = "", []
    for place, part in enumerate(re.split(r"\{(\w+)\}", template)):
        if place % 2 == 0:
            report += part
            continue
        words, verdict, reason, cited = CLAIMS[part]
        citations = [_citation(sources, *one) for one in cited]
        marks = "".join(f"[{citation['source']}]" for citation in citations)
        marks = "" if part == "code" else marks
        flag = {"weak": f"[weak: {reason}]", "contradicted": f"[contradicted: {reason}]", "unsourced": "[unsourced]"}
        written = " ".join(filter(None, (words, marks, flag.get(verdict))))
        claim = {"text": words.replace("`", "").strip(), "verdict": verdict, "reasons": [reason] if reason else []}
        claim |= {"citations": citations, "start": len(report), "end": len(report + written)}
        claims.append(claim | ({"original": "The ferry carries 400 passengers."} if part == "both" else {}))
        report += written
    return {
        "report": f"{report}\n\n## Sources\n\n{reference_list(sources)}\n",
        "language": "en",
        "claims": claims,
        "sources": sources,
        "timeline": [{"step": "run", "label": QUESTION, "round": None, "start": 0, "seconds": 2}],
        "run_id": "20260501-abcd",
    }


def _citation(sources, name, quote):
    number = list(PAGES).index(name) + 1
    place = {"passage": PAGES[name], "headings": ["Harbour", name.title()], "where": "lines 3-9", "ocr": name == "quay"}
    return {"source": number, "url": sources[number - 1]["url"], "quote": quote, **place}
