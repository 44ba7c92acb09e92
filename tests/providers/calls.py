"""What the tests of providers share."""

from fanfold.llm import Gateway, Models
from fanfold.runtime.settings import Operator, Settings

CLAUDE, GEMINI, OLLAMA = "anthropic:claude-sonnet-5-6", "google_genai:gemini-3.8-flash", "ollama:qwen3:8b"
BEDROCK = "bedrock_converse:global.anthropic.claude-sonnet-4-6"


def gateway(model=None, role="lead", on_text=None, **settings):
    return Gateway(role, Models(model), Settings(**{"retry_seconds": 0, **settings}), Operator(), on_text=on_text)


async def hello(model=None, **options):
    return await gateway(model, **options).ask(lambda _: "Hello")


def in_order(provider, *replies):
    """The last reply is repeated."""
    waiting = list(replies)
    provider.chat = lambda _: waiting.pop(0) if waiting[1:] else waiting[0]
