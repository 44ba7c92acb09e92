"""A model that would spend any budget: five subagents a round, round after round, reading all they can."""

import json
import re

from fanfold.llm.prices import cost
from fanfold.runtime.settings import Operator
from fanfold.runtime.settings.common import DEFAULT_MODEL
from tests.faults.scenes import long_page
from tests.support import story
from tests.support.story import TOPICS, done, tag

PAGES = [long_page(topic, 150) for topic in TOPICS[:5]]


def reply(request):
    prompt = request.prompt
    if (role := story.role_of(prompt)) == "citation":
        return story.reply(prompt)
    if role == "subagent":
        results = tag("results", prompt)
        if (searches := results.count("search: ")) < 2:
            return json.dumps({"search": [f"{tag('objective', prompt)} day {searches * 40}"]})
        passages = re.findall(r"^\[(P\d+)\] (.*?\.)", results, re.MULTILINE)
        return json.dumps({"findings": [f"{text} [{number}]" for number, text in passages[:6]]})
    if "last round" in prompt:
        findings = re.findall(r"^\[(F\d+)\] (On day.*?mainland\.)", prompt, re.MULTILINE)
        return done(" ".join(f"{statement} [{number}]" for number, statement in findings))
    return json.dumps(story.plan(*(f"{topic} day {prompt.count('Researched:') + 7}" for topic in TOPICS[:5])))


def billed(provider):
    """What the provider would send a bill for, by the name of the budget that counts it."""
    calls = [request.billed for request in provider.sent_to("/completions")]
    searches = len(provider.sent_to("/search")) * Operator().credit_price
    return {
        "budget_tokens": sum(map(sum, calls)),
        "budget_dollars": searches + sum(cost(DEFAULT_MODEL, Operator(), *call) for call in calls),
    }
