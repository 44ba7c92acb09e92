import httpx2
import pytest

from fanfold.llm import gateway, models
from tests.sources.conftest import site  # noqa: F401 (a fixture)


@pytest.fixture(autouse=True)
def no_model_is_resting(monkeypatch):
    monkeypatch.setattr(gateway, "_resting_until", {})


@pytest.fixture
def everyone(provider, monkeypatch):
    """Every provider's address and key, all on loopback."""
    variables = {
        **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AZURE_OPENAI_ENDPOINT"), provider.url),
        **{f"{name}_API_KEY": f"key-of-{name}" for name in ("ANTHROPIC", "GEMINI", "AZURE_OPENAI")},
        "OLLAMA_HOST": provider.url.removeprefix("http://"),
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": provider.url,
        "AWS_ENDPOINT_URL": provider.url,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_REGION": "eu-west-1",
        **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "key-of-AWS"),
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return provider


@pytest.fixture
def hosted(provider, monkeypatch):
    """OpenAI's client keeps a public address, its own by default, while its connections all go to loopback."""

    class ToLoopback(httpx2.AsyncHTTPTransport):
        async def handle_async_request(self, request):
            request.url = httpx2.URL(provider.url + request.url.path)
            return await super().handle_async_request(request)

    async def connections():
        return {"http_async_client": httpx2.AsyncClient(transport=ToLoopback())}

    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setattr(models, "connections", connections)
    return provider
